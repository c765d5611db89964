//! The types of a GPU's registers. PTX and OCML name them alike, as `u32` and `f16x2`.

use spv_infer_ir::{Builder, CastOp, FloatFormat, Op, TypeId, Types, Value};
use spv_infer_targets::Profile;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PtxKind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    /// A half, on a device that has no such type.
    HalfBits,
    /// bfloat16: the high half of a `float`.
    BFloat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PtxType {
    pub kind: PtxKind,
    /// Of one lane.
    pub bits: u32,
    /// 2 for a pair of halves in one register, and otherwise 1.
    pub lanes: u32,
}

impl PtxType {
    pub const PREDICATE: Self = Self::new(PtxKind::Predicate, 1);
    pub const U32: Self = Self::new(PtxKind::Unsigned, 32);
    pub const S32: Self = Self::new(PtxKind::Signed, 32);
    pub const U64: Self = Self::new(PtxKind::Unsigned, 64);
    pub const S64: Self = Self::new(PtxKind::Signed, 64);
    pub const F16: Self = Self::new(PtxKind::Float, 16);
    pub const F32: Self = Self::new(PtxKind::Float, 32);
    pub const F64: Self = Self::new(PtxKind::Float, 64);

    pub const fn new(kind: PtxKind, bits: u32) -> Self {
        Self { kind, bits, lanes: 1 }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (scalar, lanes) = name.strip_suffix("x2").map_or((name, 1), |scalar| (scalar, 2));
        let (kind, bits) = match scalar.split_at(scalar.find(|c: char| c.is_ascii_digit()).unwrap_or(scalar.len())) {
            ("pred", "") => (PtxKind::Predicate, "1"),
            ("b", bits @ ("8" | "16" | "32" | "64")) => (PtxKind::Bits, bits),
            ("u", bits @ ("8" | "16" | "32" | "64")) => (PtxKind::Unsigned, bits),
            ("s", bits @ ("8" | "16" | "32" | "64")) => (PtxKind::Signed, bits),
            ("f", bits @ ("16" | "32" | "64")) => (PtxKind::Float, bits),
            ("bf", "16") => (PtxKind::BFloat, "16"),
            _ => return None,
        };
        let ty = Self { kind, bits: bits.parse().ok()?, lanes };
        (lanes == 1 || ty.is_half()).then_some(ty)
    }

    pub fn on_device(self, profile: &Profile) -> Self {
        let stays_bits = self.kind == PtxKind::Float && self.is_half() && !profile.floats.computes_with_halves;
        if stays_bits { Self { kind: PtxKind::HalfBits, ..self } } else { self }
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, PtxKind::Float | PtxKind::HalfBits | PtxKind::BFloat)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, PtxKind::Bits | PtxKind::Unsigned | PtxKind::Signed)
    }

    pub fn is_signed(self) -> bool {
        self.kind == PtxKind::Signed
    }

    /// Whether its lanes are floats of 16 bits, of either kind.
    pub fn is_half(self) -> bool {
        self.is_float() && self.bits == 16
    }

    /// Of one lane of a float.
    pub fn format(self) -> FloatFormat {
        if self.kind == PtxKind::BFloat { FloatFormat::BFLOAT } else { FloatFormat::with_bits(self.bits.into()) }
    }

    pub fn size_in_bits(self) -> u32 {
        self.bits * self.lanes
    }

    /// The untyped integer of its size.
    pub fn as_bits(self) -> Self {
        Self::new(PtxKind::Bits, self.size_in_bits())
    }

    /// The low bits of a value, as this type.
    pub fn read(self, b: &mut Builder, value: Value) -> Option<Value> {
        let ty = self.in_ir(&mut b.types);
        reinterpret(b, value, ty, self.is_signed())
    }

    /// How the IR holds it. The IR has no bfloat, so those stay bits.
    pub fn in_ir(self, types: &mut Types) -> TypeId {
        match (self.kind, self.bits) {
            (PtxKind::Float, 16) => types.vector(TypeId::F16, self.lanes),
            (PtxKind::Float, 32) => TypeId::F32,
            (PtxKind::Float, _) => TypeId::F64,
            _ => types.int(self.size_in_bits()),
        }
    }
}

/// The size of the register that holds a value of this type, if any can.
pub fn size_in_bits(types: &Types, ty: TypeId) -> Option<u32> {
    let is_plain = types.is_int(ty) || types.is_float(ty) || types.is_pointer(ty);
    let bits = if is_plain { types.bits(ty) as u32 } else { 0 };
    (ty == TypeId::BOOL || [8, 16, 32, 64].contains(&bits) && types.lane(ty) != TypeId::BOOL).then_some(bits)
}

/// The low bits of a value, as another type. A narrower value is extended.
pub fn reinterpret(b: &mut Builder, mut value: Value, ty: TypeId, signed: bool) -> Option<Value> {
    // A chain of instructions on halves passes each result on as bits.
    if let Some(cast) = b.body.definition(value).filter(|inst| inst.op == Op::Cast(CastOp::Bitcast))
        && b.ty(cast.args[0]) == ty
    {
        value = cast.args[0];
    }
    let own = b.ty(value);
    if own == ty {
        return Some(value);
    }
    let from = size_in_bits(&b.types, own)?;
    let to = size_in_bits(&b.types, ty)?;
    let [own_integer, integer] = [from, to].map(|bits| b.types.int(bits));
    Some(match (b.types.is_pointer(own), b.types.is_pointer(ty)) {
        (true, true) => b.cast(CastOp::Space, value, ty),
        (false, false) if from == to => b.bitcast(value, ty),
        (takes_pointer, gives_pointer) => {
            let bits = b.cast(if takes_pointer { CastOp::PtrToInt } else { CastOp::Bitcast }, value, own_integer);
            let bits = b.resize(bits, integer, signed);
            b.cast(if gives_pointer { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty)
        }
    })
}

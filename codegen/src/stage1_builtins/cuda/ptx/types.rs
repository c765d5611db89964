//! PTX's types, as modifiers such as `.u32` and `.f16x2` name them.

use spv_infer_core::ir::{TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    /// A half, on a device that has no such type.
    HalfBits,
    /// bfloat16: the high half of a `float`.
    Brain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    /// Of one lane.
    pub bits: u32,
    /// 2 for a pair of halves in one register, and otherwise 1.
    pub lanes: u32,
}

impl Type {
    pub const PREDICATE: Self = Self::new(Kind::Predicate, 1);
    pub const U32: Self = Self::new(Kind::Unsigned, 32);
    pub const S32: Self = Self::new(Kind::Signed, 32);
    pub const F32: Self = Self::new(Kind::Float, 32);

    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, lanes: 1 }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (scalar, lanes) = name.strip_suffix("x2").map_or((name, 1), |scalar| (scalar, 2));
        let (kind, bits) = match scalar.split_at(scalar.find(|c: char| c.is_ascii_digit()).unwrap_or(scalar.len())) {
            ("pred", "") => (Kind::Predicate, "1"),
            ("b", bits @ ("8" | "16" | "32" | "64")) => (Kind::Bits, bits),
            ("u", bits @ ("8" | "16" | "32" | "64")) => (Kind::Unsigned, bits),
            ("s", bits @ ("8" | "16" | "32" | "64")) => (Kind::Signed, bits),
            ("f", bits @ ("16" | "32" | "64")) => (Kind::Float, bits),
            ("bf", "16") => (Kind::Brain, "16"),
            _ => return None,
        };
        let ty = Self { kind, bits: bits.parse().ok()?, lanes };
        (lanes == 1 || ty.is_half()).then_some(ty)
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::HalfBits | Kind::Brain)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Bits | Kind::Unsigned | Kind::Signed)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    /// Whether its lanes are floats of 16 bits, of either kind.
    pub fn is_half(self) -> bool {
        self.is_float() && self.bits == 16
    }

    pub fn size_in_bits(self) -> u32 {
        self.bits * self.lanes
    }

    /// The untyped integer of its size.
    pub fn as_bits(self) -> Self {
        Self::new(Kind::Bits, self.size_in_bits())
    }

    /// How the IR holds it. The IR has no bfloat, so those stay bits.
    pub fn in_ir(self, types: &mut Types) -> TypeId {
        match (self.kind, self.bits) {
            (Kind::Float, 16) => types.vector(TypeId::F16, self.lanes),
            (Kind::Float, 32) => TypeId::F32,
            (Kind::Float, _) => TypeId::F64,
            _ => types.int(self.size_in_bits()),
        }
    }
}

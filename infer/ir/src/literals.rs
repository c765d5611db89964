//! Makes and reads the constants of a module.

use crate::*;

impl Module {
    pub fn constant(&mut self, ty: TypeId, constant: Const) -> Value {
        self.consts.intern(ty, constant).into()
    }

    /// An integer of any width, or that integer in every lane. `value` is sign-extended or cut to fit.
    pub fn int(&mut self, ty: TypeId, value: i64) -> Value {
        let lane = self.types.lane(ty);
        let bits = self.types.lane_bits(ty);
        let word = |index: u32| {
            let extended = if index == 0 { value } else { value >> 63 };
            let unused_bits = (64 * (index + 1)).saturating_sub(bits);
            extended as u64 & (u64::MAX >> unused_bits)
        };
        let constant =
            if bits <= 64 { Const::Bits(word(0)) } else { Const::Wide((0..bits.div_ceil(64)).map(word).collect()) };
        let scalar = self.constant(lane, constant);
        self.splat_constant(ty, scalar)
    }

    pub fn u32(&mut self, value: u32) -> Value {
        self.constant(TypeId::I32, Const::Bits(value.into()))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(TypeId::BOOL, Const::Bits(value.into()))
    }

    /// A float, or that float in every lane.
    pub fn float(&mut self, ty: TypeId, value: f64) -> Value {
        let lane = self.types.lane(ty);
        let bits = match lane {
            TypeId::F16 => half::f16::from_f64(value).to_bits().into(),
            TypeId::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        let scalar = self.constant(lane, Const::Bits(bits));
        self.splat_constant(ty, scalar)
    }

    fn splat_constant(&mut self, ty: TypeId, scalar: Value) -> Value {
        match self.types[ty] {
            Type::Vector(_, count) => self.constant(ty, Const::Composite(vec![scalar; count as usize].into())),
            _ => scalar,
        }
    }

    pub fn zero(&mut self, ty: TypeId) -> Value {
        match self.types[ty] {
            Type::Int(_) | Type::Float(_) => self.int(ty, 0),
            _ => self.constant(ty, Const::Zero),
        }
    }

    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constant(ty, Const::Undef)
    }

    pub fn literal(&mut self, word: u32) -> Value {
        self.constant(TypeId::VOID, Const::Literal(word))
    }

    pub fn text(&mut self, text: &str) -> Value {
        self.constant(TypeId::VOID, Const::Text(text.into()))
    }

    /// A global's address, as an opaque pointer into its space.
    pub fn address_of(&mut self, global: GlobalId) -> Value {
        let ty = self.types.ptr(self.globals[global].space);
        self.constant(ty, Const::Global(global))
    }

    /// A cast of a constant, as a constant.
    pub fn cast_constant(&mut self, op: CastOp, value: Value, ty: TypeId) -> Value {
        let is_same = value.as_const().is_some_and(|id| self.consts.ty(id) == ty);
        if is_same { value } else { self.constant(ty, Const::Expr(Op::Cast(op), [value].into())) }
    }

    pub fn as_const(&self, value: Value) -> Option<&Const> {
        value.as_const().map(|id| &self.consts[id])
    }

    /// A scalar constant's bits, zero-extended.
    pub fn as_bits(&self, value: Value) -> Option<u64> {
        if let Some(&Const::Bits(bits)) = self.as_const(value) { Some(bits) } else { None }
    }

    /// The bits of a constant number, or of each lane of a vector that repeats one.
    pub fn as_splat_bits(&self, value: Value) -> Option<u64> {
        match self.as_const(value)? {
            Const::Composite(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => self.as_bits(*lanes.first()?),
            _ => self.as_bits(value),
        }
    }

    /// A scalar integer constant, sign-extended.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let bits = self.as_bits(value)?;
        let unused = 64 - self.types.bits(self.consts.ty(value.as_const()?));
        Some((bits << unused) as i64 >> unused)
    }

    /// Whether a constant is zero wherever it is defined.
    pub fn is_all_zeros(&self, value: Value) -> bool {
        let mut is_zero = true;
        self.walk_constant(value, &mut |part| {
            is_zero &= matches!(part, Const::Zero | Const::Undef | Const::Bits(0) | Const::Composite(_));
        });
        is_zero
    }

    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        if let Some(&Const::Global(global)) = self.as_const(value) { Some(global) } else { None }
    }

    /// The functions whose addresses are, or once were, used as values.
    pub fn addressed_functions(&self) -> impl Iterator<Item = FuncId> {
        self.consts.iter().filter_map(|(_, constant)| constant.as_function())
    }

    /// A member, element or lane of a composite constant.
    pub fn constant_member(&mut self, value: Value, index: u64) -> Option<Value> {
        let id = value.as_const()?;
        let member = self.types.member(self.consts.ty(id), index).ty;
        match &self.consts[id] {
            Const::Composite(members) => members.get(index as usize).copied(),
            Const::Zero => Some(self.zero(member)),
            Const::Undef => Some(self.undef(member)),
            _ => None,
        }
    }

    /// Calls `visit` on a constant and on each constant that it is made of.
    pub fn walk_constant(&self, value: Value, visit: &mut impl FnMut(&Const)) {
        let Some(constant) = self.as_const(value) else { return };
        visit(constant);
        if let Const::Composite(parts) | Const::Expr(_, parts) = constant {
            for &part in parts {
                self.walk_constant(part, visit);
            }
        }
    }
}

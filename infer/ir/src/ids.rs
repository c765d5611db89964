//! The small typed indices by which the parts of a module name one another.

use std::fmt;

use cranelift_entity::entity_impl;

macro_rules! ids {
    ($($name:ident $prefix:literal),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

ids!(BlockId "block", ConstId "const", FuncId "func", GlobalId "global", InstId "inst", TypeId "type");

impl Default for TypeId {
    fn default() -> Self {
        Self::VOID
    }
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const BOOL: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I16: Self = Self(3);
    pub const I32: Self = Self(4);
    pub const I64: Self = Self(5);
    pub const F16: Self = Self(6);
    pub const F32: Self = Self(7);
    pub const F64: Self = Self(8);
}

/// An instruction's result (parameters are instructions too) or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    const CONSTANT: u32 = 1 << 31;

    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        (self.0 & Self::CONSTANT == 0).then_some(InstId(self.0))
    }

    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        (self.0 & Self::CONSTANT != 0).then(|| ConstId::from_u32(self.0 ^ Self::CONSTANT))
    }
}

impl From<InstId> for Value {
    #[inline]
    fn from(id: InstId) -> Self {
        Self(id.0)
    }
}

impl From<ConstId> for Value {
    #[inline]
    fn from(id: ConstId) -> Self {
        Self(id.as_u32() | Self::CONSTANT)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_const() {
            Some(id) => id.fmt(f),
            None => InstId(self.0).fmt(f),
        }
    }
}

/// The first operands, so that they can be named. The caller has checked that there are that many.
pub fn leading<const N: usize>(operands: &[Value]) -> [Value; N] {
    *operands.first_chunk().expect("the signature was checked")
}

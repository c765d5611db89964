//! Interned constants. Each has a type, and a composite's parts are older than it is.

use std::ops::Index;

use cranelift_entity::PrimaryMap;

use crate::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    /// An integer of at most 64 bits, zero-extended, or a float's bit pattern.
    Bits(u64),
    /// An integer of more than 64 bits, low word first.
    Wide(Box<[u64]>),
    /// A null pointer or handle, or a composite of zeros. Never a number.
    Zero,
    /// `undef` or `poison`.
    Undef,
    /// A struct, an array or a vector.
    Composite(Box<[Value]>),
    Global(GlobalId),
    Function(FuncId),
    /// An instruction on constants. Those of the source appear only in initialisers.
    Expr(Op, Box<[Value]>),
    /// A value that the host may override by its id, with its default.
    Specialised {
        id: u32,
        default: u64,
    },
    /// A word that a native instruction takes as it is. Its type is void.
    Literal(u32),
    /// A string that a native instruction refers to, or a metadata string. Its type is void.
    Text(Box<str>),
}

impl Const {
    pub fn as_function(&self) -> Option<FuncId> {
        if let Self::Function(function) = *self { Some(function) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Consts {
    entries: PrimaryMap<ConstId, (TypeId, Const)>,
    interned: Interner<ConstId>,
}

impl Index<ConstId> for Consts {
    type Output = Const;

    fn index(&self, id: ConstId) -> &Const {
        &self.entries[id].1
    }
}

impl Consts {
    pub fn intern(&mut self, ty: TypeId, constant: Const) -> ConstId {
        let entry = (ty, constant);
        let id = self.interned.intern(&entry, |id| self.entries[id] == entry, self.entries.next_key());
        if self.entries.is_valid(id) { id } else { self.entries.push(entry) }
    }

    pub fn ty(&self, id: ConstId) -> TypeId {
        self.entries[id].0
    }

    pub fn iter(&self) -> impl Iterator<Item = (ConstId, &Const)> {
        self.entries.iter().map(|(id, (_, constant))| (id, constant))
    }
}

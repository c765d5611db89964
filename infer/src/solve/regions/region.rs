//! A region: the objects that a pointer may point into, and what is known of its offset in each.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use crate::ir::{Base, FuncId, GlobalId};
use crate::solve::{Site, gcd};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "object");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Global(GlobalId),
    /// An alloca. The copies of a helper that serve one entry point share theirs.
    Variable(Site),
    /// What a parameter of an entry point or of an exported function points to.
    Param(Site),
    Function(FuncId),
}

/// The offsets `constant + stride × n`. With a stride of 0 the offset is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Congruence {
    pub constant: i64,
    pub stride: u64,
}

impl Congruence {
    pub const ANY: Self = Self { constant: 0, stride: 1 };

    pub fn new(constant: i64, stride: u64) -> Self {
        // Offsets are 32 bits wide, so only that much of a larger stride is known.
        let stride = if stride > 1 << 31 { gcd(stride, 1 << 31) } else { stride };
        Self { constant: constant.checked_rem_euclid(stride as i64).unwrap_or(constant), stride }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.constant.wrapping_add(other.constant), gcd(self.stride, other.stride))
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.constant, gcd(gcd(self.stride, other.stride), self.constant.abs_diff(other.constant)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// In order of object.
    pub targets: SmallVec<[(ObjectId, Congruence); 1]>,
    /// It may be null, or another number that is no object's address.
    pub is_plain: bool,
    /// It may be made from an integer, or read from data.
    pub is_from_integer: bool,
    /// It may have been loaded or stored through a forged pointer, so its objects are only guessed.
    pub is_guessed: bool,
    /// Those bits may not be any of the module's own addresses.
    pub is_foreign: bool,
    /// It may be read from a place that only the host writes.
    pub is_from_host: bool,
}

impl Region {
    /// Adds the `wanted` part of `other`, moved by `shift`. Gives whether that changed anything.
    pub(super) fn absorb(&mut self, other: &Self, shift: Congruence, wanted: impl Fn(ObjectId) -> bool) -> bool {
        let mut changed = false;
        let flags = [
            (&mut self.is_plain, other.is_plain),
            (&mut self.is_from_integer, other.is_from_integer),
            (&mut self.is_guessed, other.is_guessed),
            (&mut self.is_foreign, other.is_foreign),
            (&mut self.is_from_host, other.is_from_host),
        ];
        for (flag, _) in flags.into_iter().filter(|(_, is_set)| *is_set) {
            changed |= !std::mem::replace(flag, true);
        }
        for &(object, offset) in other.targets.iter().filter(|target| wanted(target.0)) {
            let offset = offset.plus(shift);
            match self.targets.binary_search_by_key(&object, |target| target.0) {
                Ok(position) => {
                    let known = &mut self.targets[position].1;
                    changed |= std::mem::replace(known, known.join(offset)) != *known;
                }
                Err(position) => {
                    self.targets.insert(position, (object, offset));
                    changed = true;
                }
            }
        }
        changed
    }

    /// What holds of the offset whichever the object is.
    pub fn offset(&self) -> Congruence {
        self.targets.iter().map(|target| target.1).reduce(Congruence::join).unwrap_or_default()
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + Clone {
        self.targets.iter().map(|target| target.0)
    }
}

impl Object {
    /// The object that a constant address counts from.
    pub fn at(base: Base) -> Option<Self> {
        match base {
            Base::Zero => None,
            Base::Global(global) => Some(Self::Global(global)),
            Base::Function(function) => Some(Self::Function(function)),
        }
    }
}

//! Keeps the pointers in one small aggregate apart, which makes the analysis field-sensitive for values.
//!
//! An aggregate has consecutive roots, one for each pointer in its type, and its form names the first. An array's
//! elements share theirs. So `{ ptr, i64, [8 x ptr] }` has two, and a fat pointer's data never mixes with its vtable.

use spv_infer_ir::{FuncId, TypeId, Value};

use super::answers::Regions;
use super::calls::Operand;
use super::graph::Inclusion;
use super::propagate::RegionSolver;
use super::root::RootId;
use super::{Congruence, Form, Region};

/// An aggregate with more pointers than this has one root for all of them.
const MOST_APART: u32 = 16;

/// The roots of a value, or of one member of it.
#[derive(Clone, Copy)]
pub struct MemberRoots {
    /// The first root, and the type, of the whole value.
    first: RootId,
    whole: TypeId,
    /// How many of the value's pointers come before the member.
    skipped: u32,
}

impl MemberRoots {
    /// Takes any number of pointers, and exposes their objects.
    pub const EXPOSED: Self = Self { first: RootId::EXPOSED, whole: TypeId::VOID, skipped: 0 };

    pub fn of(first: RootId, ty: TypeId) -> Self {
        Self { first, whole: ty, skipped: 0 }
    }
}

impl Regions {
    /// The regions of all the pointers in a value that has this form and this type.
    pub fn of_members(&self, form: &Form, ty: TypeId) -> impl Iterator<Item = &Region> {
        let apart = self.pointer_counts.get(&ty).filter(|&&count| count <= MOST_APART && !form.root.is_built_in());
        let first = form.root.as_u32();
        (first..first + apart.map_or(1, |&count| count)).map(|root| &self.regions[RootId::from_u32(root)])
    }
}

impl RegionSolver<'_> {
    /// How many pointers a type has, with the elements of an array or a vector counted as one.
    fn pointer_count(&mut self, ty: TypeId) -> u32 {
        let types = &self.module.types;
        if types.is_pointer(ty) {
            return 1;
        }
        if !types.has_pointers(ty) {
            return 0;
        }
        if let Some(&known) = self.out.pointer_counts.get(&ty) {
            return known;
        }
        let distinct_members = if types.as_struct(ty).is_some() { usize::MAX } else { 1 };
        let mut count = 0u32;
        for member in types.members(ty).take(distinct_members) {
            count = count.saturating_add(self.pointer_count(member.ty));
        }
        self.out.pointer_counts.insert(ty, count);
        count
    }

    /// Makes the roots for a value of type `ty`, and returns the first.
    pub fn new_roots(&mut self, ty: TypeId) -> RootId {
        let first = self.new_root();
        let count = self.pointer_count(ty);
        if count <= MOST_APART {
            for _ in 1..count {
                self.new_root();
            }
        }
        first
    }

    pub fn nth_root(&mut self, roots: MemberRoots, number: u32) -> RootId {
        if roots.first.is_built_in() || self.pointer_count(roots.whole) > MOST_APART {
            return roots.first;
        }
        RootId::from_u32(roots.first.as_u32() + roots.skipped + number)
    }

    /// The roots of the member of a whole value that `path` leads to.
    pub fn member_roots(&mut self, roots: MemberRoots, path: &[u32]) -> MemberRoots {
        debug_assert_eq!(roots.skipped, 0, "the path starts from the whole value");
        let types = &self.module.types;
        let mut ty = roots.whole;
        let mut skipped = 0u32;
        for &index in path {
            if let Some(fields) = types.as_struct(ty) {
                for earlier in &fields.members[..index as usize] {
                    skipped = skipped.saturating_add(self.pointer_count(earlier.ty));
                }
            }
            ty = types.member(ty, index.into()).ty;
        }
        MemberRoots { skipped, ..roots }
    }

    /// Lets each pointer of one `ty` flow from one set of roots to another, moved by `shift`.
    pub fn flow_each(&mut self, from: MemberRoots, to: MemberRoots, ty: TypeId, shift: Congruence) {
        // A parameter that outside code may also pass is unknown already. Exposing what we pass makes that cover it.
        let to = if to.first == RootId::UNKNOWN { MemberRoots::EXPOSED } else { to };
        for number in 0..self.pointer_count(ty).min(MOST_APART) {
            let from = self.nth_root(from, number);
            let to = self.nth_root(to, number);
            self.constrain(from, Inclusion::Flow { to, shift });
        }
    }

    /// Lets the pointers in a value flow into `to`. A value that holds none adds nothing.
    pub fn flow_value(&mut self, function: FuncId, value: Value, to: MemberRoots) {
        self.flow_moved_value(function, value, to, Congruence::ZERO);
    }

    pub fn flow_moved_value(&mut self, function: FuncId, value: Value, to: MemberRoots, further: Congruence) {
        let operand = self.operand(function, value);
        self.flow_operand(Operand { shift: operand.shift.plus(further), ..operand }, to);
    }

    pub fn flow_operand(&mut self, Operand { ty, root, shift }: Operand, to: MemberRoots) {
        if let Some(root) = root {
            self.flow_each(MemberRoots::of(root, ty), to, ty, shift);
        }
    }

    pub fn operand(&self, function: FuncId, value: Value) -> Operand {
        let ty = self.module.type_of(self.module.body(function), value);
        match self.form(function, value) {
            Some(form) => Operand { ty, root: Some(form.root), shift: form.shift() },
            None => Operand { ty, root: None, shift: Congruence::ZERO },
        }
    }
}

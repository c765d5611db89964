//! Keeps the pointers in one small aggregate apart, such as the two halves of a fat pointer. Its form names the first
//! of a run of roots, one for each pointer in its type. An array's elements share theirs.

use super::propagate::{Dependent, Solver};
use super::*;

/// An aggregate with more pointers has one root for all.
const MOST_APART: u32 = 16;

/// The roots of a value of type `ty`, from its pointer number `first` on.
#[derive(Clone, Copy)]
pub struct Run {
    pub root: RootId,
    pub ty: TypeId,
    pub first: u32,
}

impl Run {
    pub const EXPOSED: Self = Self { root: RootId::EXPOSED, ty: TypeId::VOID, first: 0 };

    pub fn all(root: RootId, ty: TypeId) -> Self {
        Self { root, ty, first: 0 }
    }
}

impl Solver<'_> {
    fn pointer_count(&mut self, ty: TypeId) -> u32 {
        let types = &self.module.types;
        if types.is_pointer(ty) || !types.has_pointers(ty) {
            return types.is_pointer(ty).into();
        }
        if let Some(&known) = self.pointer_counts.get(&ty) {
            return known;
        }
        let members = types.members(ty).take(if types.as_struct(ty).is_some() { usize::MAX } else { 1 });
        let count = members.fold(0, |sum, member| self.pointer_count(member.ty).saturating_add(sum));
        *self.pointer_counts.entry(ty).or_insert(count)
    }

    pub fn roots_for(&mut self, ty: TypeId) -> RootId {
        let (first, count) = (self.root(), self.pointer_count(ty));
        (1..count).filter(|_| count <= MOST_APART).for_each(|_| _ = self.root());
        first
    }

    pub fn nth_root(&mut self, run: Run, number: u32) -> RootId {
        let is_shared = run.root <= RootId::HOST || self.pointer_count(run.ty) > MOST_APART;
        if is_shared { run.root } else { RootId::from_u32(run.root.as_u32() + run.first + number) }
    }

    /// The part of a run that is the member at `path`.
    pub fn member_run(&mut self, run: Run, path: &[u32]) -> Run {
        let (types, mut ty, mut first) = (&self.module.types, run.ty, run.first);
        for &index in path {
            let earlier = types.members(ty).take(if types.as_struct(ty).is_some() { index as usize } else { 0 });
            first = earlier.fold(first, |sum, member| self.pointer_count(member.ty).saturating_add(sum));
            ty = types.member(ty, index.into()).ty;
        }
        Run { first, ..run }
    }

    /// Lets the pointers of one `ty` flow between two runs.
    pub fn connect(&mut self, from: Run, to: Run, ty: TypeId, shift: Congruence) {
        // A value from outside the module is forged already, and what flows into it escapes.
        let to = if to.root == RootId::FORGED { Run::EXPOSED } else { to };
        for number in 0..self.pointer_count(ty).min(MOST_APART) {
            let (from, to) = (self.nth_root(from, number), self.nth_root(to, number));
            self.depend(from, Dependent::Flow(to, shift));
        }
    }

    /// Lets a whole value flow into a run.
    pub fn flow_value(&mut self, function: FuncId, value: Value, to: Run, further: Congruence) {
        if let Some((root, shift)) = self.form(function, value).map(|form| (form.root, form.shift())) {
            let ty = self.module.type_of(self.module.body(function), value);
            self.connect(Run::all(root, ty), to, ty, shift.plus(further));
        }
    }
}

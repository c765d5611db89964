//! Let-polymorphism: a function's signature is generalised to a scheme, and each call gets a fresh instance of it.
//!
//! ```text
//! id : ∀a. a* -> a*
//! ```
//!
//! A class that another function can see is *shared*, and is never quantified. That is Rémy's method of levels, with
//! only two of them: a union with a shared class shares all the parts of the other.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::table::ClassValue;
use super::{Closed, Member, Open, Parts, RowId, Shape, Table, Var};

/// Past this many members and pointees the rest of a signature is shared, so that no call costs more than a constant.
const LARGEST_SCHEME: usize = 96;

#[derive(Clone, Debug, Default)]
pub struct Scheme {
    /// The open classes that each instance has its own copy of.
    pub quantified: SmallVec<[Var; 4]>,
}

impl Table {
    /// Marks a class, and all its parts, as one that is the same for every function.
    pub fn share(&mut self, var: Var) {
        self.escaped.push(var);
        self.share_escaped();
    }

    pub fn is_shared(&mut self, var: Var) -> bool {
        self.class(var).is_shared
    }

    pub(super) fn share_escaped(&mut self) {
        while let Some(var) = self.escaped.pop() {
            let class = self.class(var);
            if !class.is_shared {
                self.set_class(var, ClassValue { is_shared: true, ..class });
                let parts = self.parts(class.shape);
                self.escaped.extend(parts);
            }
        }
    }

    /// Quantifies each open class of a signature. A row stands for its own row variable too, so each call may add
    /// members of its own: `len : ∀r. { 16: i64 | r }* -> i64`.
    ///
    /// With `shares_arrays`, a row of one type of number is not quantified. Callers pass an array at many offsets, and the
    /// instances would nest one inside another.
    pub fn generalise(&mut self, signature: &[Var], shares_arrays: bool) -> Scheme {
        let mut seen: SmallVec<[Var; 16]> = SmallVec::new();
        let mut pending: VecDeque<Var> = signature.iter().copied().collect();
        let mut room = LARGEST_SCHEME;
        let mut is_capped = false;
        while let Some(var) = pending.pop_front() {
            let root = self.find(var);
            let class = self.class(var);
            if class.is_shared || seen.contains(&root) {
                continue;
            }
            let parts = self.parts(class.shape);
            if shares_arrays && self.may_be_array(class.shape, &parts) {
                self.share(root);
            } else if let Some(rest) = room.checked_sub(parts.len()) {
                room = rest;
                seen.push(root);
                pending.extend(parts);
            } else {
                is_capped = true;
                self.share(root);
            }
        }
        self.caps.schemes += usize::from(is_capped);
        let mut scheme = Scheme::default();
        for var in seen {
            let class = self.class(var);
            if !class.is_shared && matches!(class.shape, Shape::Open(_)) {
                scheme.quantified.push(var);
            }
        }
        scheme
    }

    fn may_be_array(&mut self, shape: Shape, members: &[Var]) -> bool {
        let mut types = members.iter().filter_map(|&member| self.sole_type(member));
        let is_row = matches!(shape, Shape::Open(open) if open.others.is_some());
        is_row
            && types.next().is_some_and(|first| first.parts == Parts::Scalar && types.all(|it| it.label == first.label))
    }

    /// Replaces each of `vars` with a copy, in which every class that is not shared is fresh. What the variables had
    /// in common, their copies have too.
    pub fn instantiate(&mut self, vars: &mut [Var]) {
        let mut copier = Copier::default();
        for var in vars {
            *var = copier.copy_of(self, *var);
        }
        let mut rows = SmallVec::<[(Var, Open); 4]>::new();
        while let Some((copy, shape)) = copier.unfilled.pop() {
            let shape = copier.shape(self, shape);
            self.set_shape(copy, shape);
            if let Shape::Open(open) = shape {
                rows.push((copy, open));
            }
        }
        for (holder, open) in rows {
            for (offset, member) in self.members(open) {
                self.add_holder(member.var, holder, offset);
            }
        }
    }
}

/// Copies a graph of classes with a worklist, since it may have cycles and long chains.
#[derive(Default)]
struct Copier {
    copies: FxHashMap<Var, Var>,
    /// Each copy whose parts are still to be copied, with the shape of its original.
    unfilled: SmallVec<[(Var, Shape); 4]>,
}

impl Copier {
    fn copy_of(&mut self, table: &mut Table, var: Var) -> Var {
        let root = table.find(var);
        let class = table.class(var);
        if class.is_shared {
            return var;
        }
        *self.copies.entry(root).or_insert_with(|| {
            let copy = table.unbound();
            self.unfilled.push((copy, class.shape));
            copy
        })
    }

    fn member(&mut self, table: &mut Table, member: Member) -> Member {
        Member { var: self.copy_of(table, member.var), ..member }
    }

    fn row(&mut self, table: &mut Table, row: RowId) -> RowId {
        let mut members = table.row(row).clone();
        for member in members.members_mut() {
            *member = self.member(table, *member);
        }
        table.add_row(members)
    }

    fn shape(&mut self, table: &mut Table, shape: Shape) -> Shape {
        match shape {
            Shape::Open(open) => Shape::Open(Open {
                first: open.first.map(|first| self.member(table, first)),
                others: open.others.map(|row| self.row(table, row)),
                ..open
            }),
            Shape::Closed(closed) => {
                let parts = match closed.parts {
                    Parts::Scalar => Parts::Scalar,
                    Parts::Pointee(pointee) => Parts::Pointee(self.copy_of(table, pointee)),
                    Parts::Lanes(lane) => Parts::Lanes(self.copy_of(table, lane)),
                    Parts::Elements(element) => Parts::Elements(self.copy_of(table, element)),
                    Parts::Members(row) => Parts::Members(self.row(table, row)),
                };
                Shape::Closed(Closed { parts, ..closed })
            }
        }
    }
}

//! Let-polymorphism: a function's signature is generalised to a scheme, and each call gets a fresh instance of it.
//!
//! ```text
//! id : ∀a. a* -> a*
//! ```
//!
//! A class that another function can see is *shared*, and is never quantified. That is Rémy's method of levels, with
//! only two of them: a union with a shared class shares all the parts of the other.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::table::ClassValue;
use super::{Closed, Member, Open, Parts, RowId, Shape, Strength, Table, Var};

/// Past this many classes the rest of a signature is shared, so that no call costs more than a constant.
const LARGEST_SCHEME: usize = 48;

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

    /// Quantifies each class of a signature that is unbound or known only at offset 0. A row with members elsewhere
    /// is shared instead: it describes one struct, and all the callers add to that description.
    pub fn generalise(&mut self, signature: &[Var]) -> Scheme {
        let mut seen: SmallVec<[Var; 16]> = SmallVec::new();
        let mut pending: SmallVec<[Var; 16]> = signature.iter().rev().copied().collect();
        while let Some(var) = pending.pop() {
            let root = self.find(var);
            let class = self.class(var);
            if class.is_shared || seen.contains(&root) {
                continue;
            }
            if class.shape.strength() == Strength::Row || seen.len() == LARGEST_SCHEME {
                self.share(root);
            } else {
                seen.push(root);
                pending.extend(self.parts(class.shape));
            }
        }
        let mut scheme = Scheme::default();
        for var in seen {
            let class = self.class(var);
            if !class.is_shared && matches!(class.shape, Shape::Open(_)) {
                scheme.quantified.push(var);
            }
        }
        scheme
    }

    /// Replaces each of `vars` with a copy, in which every class that is not shared is fresh. What the variables had
    /// in common, their copies have too.
    pub fn instantiate(&mut self, vars: &mut [Var]) {
        let mut copier = Copier::default();
        for var in vars {
            *var = copier.copy_of(self, *var);
        }
        while let Some((copy, shape)) = copier.unfilled.pop() {
            let shape = copier.shape(self, shape);
            self.set_shape(copy, shape);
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
        let var = self.copy_of(table, member.var);
        let class = table.class(var);
        table.set_class(var, ClassValue { is_member: true, ..class });
        Member { var, ..member }
    }

    fn row(&mut self, table: &mut Table, row: RowId) -> RowId {
        let mut members = table.row(row).clone();
        for member in members.values_mut() {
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

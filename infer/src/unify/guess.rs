//! Unifies a group of types that are likely to be one, such as those that a function is called with.
//!
//! No flow joins them, so this is a guess. The group is its own test: if the types are really several, some of them
//! will conflict, and then even those that would fit are left apart.

use std::cmp::Reverse;

use super::fit::Tolerance;
use super::nesting::Nesting;
use super::table::{Clash, ClassValue, FIRST_MEMBER_DEPTH};
use super::{Closed, Evidence, Member, Parts, Shape, Strength, Table, Var};

/// A group is still one type if no more than one in this many of its types conflict.
const TYPES_FOR_EACH_CONFLICT: usize = 6;
/// In a group of several types, each is tried against this many of the largest.
const MOST_CLUSTERS: usize = 8;
/// Once this many fit none of those, the group is taken to be that of a generic function, and is left.
const MOST_STRAYS: usize = 8;
/// There, two are one only if this many members or names agree.
const AGREEMENTS_IN_A_CLUSTER: u32 = 6;

/// Why the types of a group may be one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    /// The program gives them one place, such as a parameter or a member.
    Place,
    /// Only their names are alike.
    Names,
}

impl Table {
    /// Gives the type that the whole group is, or starts with. If there is none, those of its types that have much in common are still unified.
    pub fn unify_group(&mut self, group: &[Var], ground: Ground) -> Option<Var> {
        let types = self.distinct(group);
        let (&first, others) = types.split_first()?;
        let known = types.iter().filter(|&&var| self.strength(var) != Strength::Unbound).count();
        let agrees = self.or_undo(|table| {
            let mut allowed = known / TYPES_FOR_EACH_CONFLICT;
            for &other in others {
                if !table.guess(other, first, 0, ground) {
                    allowed = allowed.checked_sub(1).ok_or(Clash)?;
                }
            }
            Ok(())
        });
        if agrees.is_err() {
            self.unify_alike(group, AGREEMENTS_IN_A_CLUSTER, ground);
        }
        agrees.ok().map(|()| first)
    }

    /// Unifies those types of a group in which at least so many members or names agree.
    pub fn unify_alike(&mut self, group: &[Var], agreements: u32, ground: Ground) {
        let mut clusters = Vec::new();
        let mut strays = 0;
        for var in self.distinct(group) {
            if clusters.iter().any(|&cluster| self.guess(var, cluster, agreements, ground)) {
                continue;
            }
            if clusters.len() < MOST_CLUSTERS {
                clusters.push(var);
            } else if strays == MOST_STRAYS {
                self.caps.attempts += 1;
                return;
            } else {
                strays += 1;
            }
        }
    }

    /// The smallest struct whose end is known comes first, since the others may only start with it. Then the longest rows do.
    fn distinct(&mut self, group: &[Var]) -> Vec<Var> {
        let mut types = Vec::with_capacity(group.len());
        for &var in group {
            let core = self.bounded_core(var);
            let var = self.find(core.unwrap_or(var));
            let size = if core.is_some() { self.extent(var) } else { i64::MAX };
            let shape = self.shape(var);
            let length = if let Shape::Open(open) = shape { self.count_of_others(open) } else { usize::MAX };
            types.push((size, Reverse((shape.strength(), length)), var));
        }
        types.sort_unstable();
        types.dedup();
        types.into_iter().map(|(_, _, var)| var).collect()
    }

    /// Whether a guess is all that says what lies at the start of a type.
    pub fn is_guess(&mut self, mut var: Var) -> bool {
        for _ in 0..FIRST_MEMBER_DEPTH {
            let class = self.class(var);
            let Shape::Open(open) = class.shape else { return false };
            let first = open.first.filter(|_| open.others.is_none() && open.hint.is_none());
            let Some(first) = first else { return class.is_guessed && open.hint.is_none() };
            if first.evidence == Evidence::GUESSED {
                return true;
            }
            var = first.var;
        }
        false
    }

    /// Gives a pointer another pointee, and leaves its old one as it is.
    pub fn redirect(&mut self, pointer: Var, pointee: Var) {
        let Shape::Closed(closed) = self.shape(pointer) else { unreachable!("a pointer is closed") };
        self.set_shape(pointer, Shape::Closed(Closed { parts: Parts::Pointee(pointee), ..closed }));
    }

    /// Tries whether `holder` is a `model`, or starts with one.
    fn guess(&mut self, holder: Var, model: Var, agreements: u32, ground: Ground) -> bool {
        if self.are_equal(holder, model) {
            return true;
        }
        let top = Nesting::default();
        let outcome = self.attempt(Tolerance::Guess(agreements), |table| {
            let is_larger = table.shape(holder).is_bounded() && table.extent(holder) > table.extent(model);
            if table.succeeds(|table| table.reconcile(model, holder, top)) {
                Ok(())
            } else if is_larger {
                table.descend(holder, Member::single(model), top)
            } else {
                Err(Clash)
            }
        });
        if outcome.is_ok() && ground == Ground::Names {
            let class = self.class(holder);
            self.set_class(holder, ClassValue { is_guessed: true, ..class });
        }
        outcome.is_ok()
    }
}

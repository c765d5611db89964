//! The typing rules: unification, the selection of a member, indexing, and coercion.
//!
//! Each public function is an *attempt*: it either succeeds, or leaves the table as it was.
//!
//! Two rows unify by joining their members by offset. A member is never related to its holder by an equation, so
//! `select(&a->x, &b->y)` unifies two members and not their parents. There is no occurs check: a cycle through a
//! pointer is a recursive type, and a class that becomes its own member is an array's element.

use super::fit::{Fit, MILD_CONFLICT, Tolerance};
use super::nesting::{Nesting, Unions, decays};
use super::table::Clash;
use super::{Evidence, Member, Shape, Strength, Table, Var};

/// One attempt may back out of this many alternatives, which keeps it from trying every combination of them.
const RETRIES: u32 = 1024;
/// A guess that needs more is too doubtful to be worth its time.
const RETRIES_OF_A_GUESS: u32 = 64;

/// A struct may have one union. A partial row in which this many members clash is taken for several structs.
const CLASHES_OF_A_MIXED_ROW: usize = 2;

/// How a pointer to one type becomes a pointer to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coercion {
    Unified,
    /// The second type is a first member of the first, at some depth.
    Descended,
    Cast,
}

impl Table {
    /// Makes two types equal. The order of the two decides nothing.
    pub fn unify(&mut self, a: Var, b: Var) -> Result<(), Clash> {
        let [a, b] = [a, b].map(|var| self.find(var));
        if a == b {
            return Ok(());
        }
        self.attempt(Tolerance::Flow, |table| table.equate(a.min(b), a.max(b), Nesting::default()))
    }

    /// Records that `member` lies `offset` bytes into `holder`. In a struct, a conflict is marked and is no clash.
    pub fn select(&mut self, holder: Var, offset: i64, member: Member) -> Result<(), Clash> {
        self.attempt(Tolerance::Any, |table| table.place(holder, offset, member, Unions::Allowed, Nesting::default()))
    }

    /// Like `select`, if no member that is known conflicts with it.
    pub fn select_if_free(&mut self, holder: Var, offset: i64, member: Member) -> Result<(), Clash> {
        self.attempt(Tolerance::Guess(0), |table| {
            table.place(holder, offset, member, Unions::Refused, Nesting::default())
        })
    }

    /// Records that `element` lies any multiple of `stride` bytes from the start of `base`. They are then the same
    /// type, or else `base` starts with an array of `element`.
    pub fn index(&mut self, base: Var, stride: u64, element: Member) -> Coercion {
        let stepped = self.attempt(Tolerance::Flow, |table| table.step(element.var, stride, Nesting::default()));
        if stepped.is_err() {
            return Coercion::Cast;
        }
        self.coerce_to_member(base, Member { stride: u32::try_from(stride).unwrap_or(0), ..element })
    }

    /// Lets a pointer to `from` flow into a pointer to `to`.
    pub fn coerce(&mut self, from: Var, to: Var) -> Coercion {
        self.coerce_to_member(from, Member::single(to))
    }

    /// Like `coerce`. If it descends, and `to` has a stride, `from` starts with an array.
    fn coerce_to_member(&mut self, from: Var, to: Member) -> Coercion {
        if self.are_equal(from, to.var) {
            return Coercion::Unified;
        }
        let top = Nesting::default();
        let unifies = |table: &mut Self| table.attempt(Tolerance::Flow, |it| it.reconcile(from, to.var, top)).is_ok();
        let descends_first = self.prefers_descent(from, to.var);
        if !descends_first && unifies(self) {
            return Coercion::Unified;
        }
        if self.attempt(Tolerance::Flow, |table| table.descend(from, to, top)).is_ok() {
            return Coercion::Descended;
        }
        if descends_first && unifies(self) {
            return Coercion::Unified;
        }
        Coercion::Cast
    }

    /// An array decays to its element, as in C. And a struct that meets another's scalar member means its own first member.
    /// So does a row that may yet become a struct, lest that member grow with it.
    fn prefers_descent(&mut self, from: Var, to: Var) -> bool {
        let is_open = matches!(self.shape(from), Shape::Open(_));
        let may_grow = is_open && !self.is_member(from) && self.strength(from) != Strength::Unbound;
        let core = self.core(from);
        let core = self.shape(core);
        let is_to_scalar_member = self.is_member(to) && self.strength(to) == Strength::FirstMember;
        decays(core, self.shape(to)) || is_to_scalar_member && (core.is_composite() || may_grow)
    }

    /// Makes two pointers lead to the same address. A struct whose end is known becomes the first member of a partial
    /// row, and not that row itself, since the row may yet prove to be a larger struct that starts with it.
    pub(super) fn reconcile(&mut self, a: Var, b: Var, nesting: Nesting) -> Result<(), Clash> {
        let [a, b] = [a, b].map(|var| self.settled(var));
        for (row, whole) in [(a, b), (b, a)] {
            if matches!(self.shape(row), Shape::Open(open) if open.is_partial()) && self.shape(whole).is_bounded() {
                return self.place(row, 0, Member::single(whole), Unions::Refused, nesting);
            }
        }
        if [(a, b), (b, a)]
            .into_iter()
            .any(|(one, other)| self.is_mixed(one) && self.strength(other) != Strength::Unbound)
        {
            return Err(Clash);
        }
        self.equate(a, b, nesting)
    }

    /// Whether a row has the members of several structs, as that of a pointer which is cast to each in turn does.
    fn is_mixed(&mut self, var: Var) -> bool {
        let Shape::Open(open) = self.shape(var) else { return false };
        let clashed = self.others(open).iter().take(32).filter(|(_, it)| it.evidence.has_any(Evidence::CLASHED));
        open.is_partial() && clashed.count() >= CLASHES_OF_A_MIXED_ROW
    }

    pub(super) fn equate_pointees(&mut self, a: Var, b: Var, nesting: Nesting) -> Result<(), Clash> {
        let is_new = [a, b].into_iter().any(|var| self.strength(var) == Strength::Unbound);
        if is_new { self.equate(a, b, nesting) } else { self.reconcile(a, b, nesting) }
    }

    /// A pointee that many functions see keeps its struct, though one of them may cast it to a derived one.
    fn settled(&mut self, var: Var) -> Var {
        if self.class(var).is_shared { self.bounded_core(var).unwrap_or(var) } else { var }
    }

    /// Runs one attempt, and then what follows from its success.
    pub(super) fn attempt(
        &mut self,
        tolerance: Tolerance,
        change: impl FnOnce(&mut Self) -> Result<(), Clash>,
    ) -> Result<(), Clash> {
        self.retries = if matches!(tolerance, Tolerance::Guess(_)) { RETRIES_OF_A_GUESS } else { RETRIES };
        self.fit = Fit::default();
        self.or_undo(|table| {
            change(table)?;
            table.nest_covered_members()?;
            if matches!(tolerance, Tolerance::Guess(_)) {
                for pair in std::mem::take(&mut table.joined_pointees) {
                    let fit = table.fit;
                    let agrees = table.join_pointees(pair, Tolerance::Guess(0));
                    table.fit = Fit { conflicts: fit.conflicts + if agrees { 0 } else { MILD_CONFLICT }, ..fit };
                }
            }
            if tolerance.accepts(table.fit) { Ok(()) } else { Err(Clash) }
        })?;
        // A clash here is not the attempt's: each of the two pointers keeps its own pointee.
        let tolerance = if matches!(tolerance, Tolerance::Guess(_)) { Tolerance::Guess(0) } else { Tolerance::Flow };
        while let Some(pair) = self.joined_pointees.pop() {
            self.join_pointees(pair, tolerance);
        }
        self.share_escaped();
        Ok(())
    }

    fn join_pointees(&mut self, (a, b): (Var, Var), tolerance: Tolerance) -> bool {
        if self.are_equal(a, b) {
            return true;
        }
        self.retries = RETRIES;
        self.fit = Fit::default();
        let outcome = self.or_undo(|table| {
            table.equate_pointees(a, b, Nesting::default())?;
            table.nest_covered_members()?;
            if tolerance.accepts(table.fit) { Ok(()) } else { Err(Clash) }
        });
        outcome.is_ok()
    }
}

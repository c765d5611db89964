//! Where an attempt is within the types that it started from, and the bounds on its work.

use super::fit::Tolerance;
use super::table::{Clash, RowMembers};
use super::{Closed, Open, Parts, Shape, Table};

/// Types that differ only deeper than this count as clashing, which bounds the stack.
pub const DEEPEST: u32 = 200;
/// Only the members of a longer row than this count as moved. Nor is one searched for itself at each union.
pub const LONG_ROW: usize = 128;
/// Attempts may move this many members of long rows for each variable. Those that succeed need far fewer, so this
/// only stops a module that makes one clashing attempt again and again from taking quadratic time.
const MOVES_FOR_EACH_VAR: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Nesting {
    pub depth: u32,
    /// Inside a struct, pointees that clash cost a cast at the load, and do not keep two structs apart.
    pub in_struct: bool,
    /// Inside a union, a conflict is to be expected.
    pub in_union: bool,
    /// In a hinted struct, no evidence outranks its own list of members.
    pub in_listed: bool,
}

/// Whether a member of a struct may share its bytes with one of another type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unions {
    Allowed,
    Refused,
}

impl Table {
    pub(super) fn deeper(&mut self, nesting: Nesting, enters_struct: bool) -> Result<Nesting, Clash> {
        if nesting.depth == DEEPEST {
            return Err(self.give_up());
        }
        Ok(Nesting { depth: nesting.depth + 1, in_struct: nesting.in_struct || enters_struct, ..nesting })
    }

    pub(super) fn give_up(&mut self) -> Clash {
        self.caps.attempts += usize::from(self.retries != 0);
        self.retries = 0;
        Clash
    }

    /// Tries one of several alternatives within an attempt.
    pub(super) fn succeeds(&mut self, change: impl FnOnce(&mut Self) -> Result<(), Clash>) -> bool {
        if self.retries == 0 {
            return false;
        }
        let before = self.fit;
        let outcome = self.or_undo(|table| {
            change(table)?;
            if Tolerance::Flow.accepts(table.fit.since(before)) { Ok(()) } else { Err(Clash) }
        });
        match (outcome, self.retries) {
            (Ok(()), _) | (_, 0) => {}
            (_, 1) => _ = self.give_up(),
            _ => self.retries -= 1,
        }
        outcome.is_ok()
    }

    /// Counts the work on a long list against the budget of all attempts.
    pub(super) fn spend(&mut self, count: usize) -> Result<(), Clash> {
        if count > LONG_ROW {
            if self.moved + count > MOVES_FOR_EACH_VAR * self.count() {
                return Err(self.give_up());
            }
            self.moved += count;
        }
        Ok(())
    }

    pub(super) fn members_to_move(&mut self, open: Open) -> Result<RowMembers, Clash> {
        self.spend(self.count_of_others(open))?;
        Ok(self.members(open))
    }

    pub(super) fn conflict(&mut self, weight: u32, nesting: Nesting) {
        if !nesting.in_union {
            self.fit.conflicts += weight;
        }
    }
}

/// Whether a pointer to `from` is better taken as one to its first element. It is, unless `to` steps over whole arrays.
pub fn decays(from: Shape, to: Shape) -> bool {
    match (from, to) {
        (Shape::Closed(Closed { parts: Parts::Elements(_), size, .. }), Shape::Open(open)) => {
            size == 0 || ![open.stride, open.size].map(u64::from).contains(&size)
        }
        _ => false,
    }
}

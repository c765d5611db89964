//! Keeps a row's members from overlapping. A class that grows takes in the neighbours that it then covers, in each of its holders.
//!
//! ```text
//! p = { 8: q, 12: i32 | ... }       and then q is unified with { 4: i32 | ... }
//! p = { 8: { 4: i32 | ... } | ... }
//! ```

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::nesting::{LONG_ROW, Nesting};
use super::table::{Clash, ClassValue, HolderList, Holders};
use super::{Shape, Table, Var};

/// How often one row may grow in one attempt because its last member has.
const MOST_GROWTHS: u32 = 16;

impl Table {
    pub(super) fn joined(
        &mut self,
        a: PackedOption<HolderList>,
        b: PackedOption<HolderList>,
    ) -> PackedOption<HolderList> {
        match (a.expand(), b.expand()) {
            (Some(a), Some(b)) => self.holder_lists.push(Holders::Both(a, b)).into(),
            (a, b) => a.or(b).into(),
        }
    }

    pub(super) fn add_holder(&mut self, member: Var, holder: Var, offset: i64) {
        let class = self.class(member);
        if matches!(class.shape, Shape::Open(_)) {
            let place = self.holder_lists.push(Holders::One(holder, offset));
            let holders = self.joined(class.holders, place.into());
            self.set_class(member, ClassValue { holders, ..class });
        }
    }

    /// A row's extent is that of its last member.
    pub(super) fn note_growth_at(&mut self, holder: Var, offset: i64) {
        if let ClassValue { shape: Shape::Open(open), holders, .. } = self.class(holder)
            && let Some(holders) = holders.expand().filter(|_| open.size == 0)
            && self.member_up_to(open, i64::MAX).is_some_and(|(last, _)| last == offset)
        {
            self.grown.push(holders);
        }
    }

    /// From now on no row makes room for a member that grows.
    pub(super) fn freeze(&mut self) {
        self.grown.clear();
        self.is_frozen = true;
    }

    /// Restores the invariant of each row that has a member which has grown.
    pub(super) fn nest_covered_members(&mut self) -> Result<(), Clash> {
        if self.is_frozen {
            self.grown.clear();
        }
        // Each holder's extent when its own holders were last told, and how often they have been.
        let mut told = FxHashMap::<Var, (i64, u32)>::default();
        let mut visited = 0;
        while let Some(list) = self.grown.pop() {
            visited += 1;
            if visited % (2 * LONG_ROW) == 0 {
                self.spend(2 * LONG_ROW)?;
            }
            let (holder, offset) = match self.holder_lists[list] {
                Holders::One(holder, offset) => (holder, offset),
                Holders::Both(first, second) => {
                    self.grown.extend([first, second]);
                    continue;
                }
            };
            let Shape::Open(open) = self.shape(holder) else { continue };
            let Some((_, member)) = self.member_up_to(open, offset).filter(|&(start, _)| start == offset) else {
                continue;
            };
            if !self.has_room(open, offset, member.var) {
                return Err(Clash);
            }
            self.put(holder, offset, member, Nesting { in_union: open.is_union, ..Nesting::default() })?;
            let extent = self.extent(holder);
            let (last, times) = told.entry(self.find(holder)).or_default();
            if std::mem::replace(last, extent) != extent {
                *times += 1;
                // A row that holds itself would grow without end.
                if *times > MOST_GROWTHS {
                    self.caps.attempts += 1;
                    return Err(Clash);
                }
                self.note_growth_at(holder, offset);
            }
        }
        Ok(())
    }

    /// The invariant of an open row.
    pub(super) fn has_disjoint_members(&mut self, var: Var) -> bool {
        let Shape::Open(open) = self.shape(var) else { return true };
        let members = self.members(open);
        members
            .array_windows()
            .all(|[(start, member), (next, _)]| start.saturating_add(self.extent(member.var)) <= *next)
    }
}

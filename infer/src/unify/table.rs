//! The classes of type variables, their rows, and the snapshots that undo a failed attempt.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use cranelift_entity::{EntityRef, PrimaryMap};
use ena::unify::{InPlaceUnificationTable, NoError, UnifyKey, UnifyValue};
use smallvec::SmallVec;

use super::{Closed, Member, Open, Parts, RowId, Shape, Strength, Var};

/// How many first members, one inside another, a query looks through. Open rows may contain each other.
const FIRST_MEMBER_DEPTH: usize = 32;

/// A class's value in `ena`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassValue {
    pub shape: Shape,
    /// Whether more than one function can see it, so that it must not be generalised. Its parts are then shared too.
    pub is_shared: bool,
    /// Whether it is a member of some open row.
    pub is_member: bool,
}

impl UnifyKey for Var {
    type Value = ClassValue;

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "Var"
    }
}

/// `ena` shows this function two values and no table, so it cannot unify their parts. The rules do that, and hand the
/// result over as the second value.
impl UnifyValue for ClassValue {
    type Error = NoError;

    fn unify_values(_: &Self, merged: &Self) -> Result<Self, NoError> {
        Ok(*merged)
    }
}

/// What an entry of a row was before an attempt changed it.
struct RowEdit {
    row: RowId,
    offset: i64,
    old: Option<Member>,
}

pub type RowMembers = SmallVec<[(i64, Member); 8]>;

#[derive(Default)]
pub struct Table {
    classes: InPlaceUnificationTable<Var>,
    /// Rows are kept beside `ena`'s values, because its undo log would copy a whole row for each new member.
    rows: PrimaryMap<RowId, BTreeMap<i64, Member>>,
    row_edits: Vec<RowEdit>,
    open_snapshots: u32,
    /// The pointees of members that an attempt joined. They are unified once it has succeeded.
    pub(super) joined_pointees: Vec<(Var, Var)>,
    /// The classes that an attempt made parts of a shared one. They are marked once it has succeeded.
    pub(super) escaped: Vec<Var>,
    /// How many more inner attempts may fail before the outermost one gives up.
    pub(super) retries: u32,
    /// How many members of long rows all attempts have moved, whether they succeeded or not.
    pub(super) moved: usize,
}

impl Table {
    /// How many variables there are. They are numbered from 0.
    pub fn count(&self) -> usize {
        self.classes.len()
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.count()).map(Var::new)
    }

    pub fn add(&mut self, shape: Shape) -> Var {
        self.classes.new_key(ClassValue { shape, is_shared: false, is_member: false })
    }

    pub fn unbound(&mut self) -> Var {
        self.add(Shape::Open(Open::default()))
    }

    pub fn add_row(&mut self, members: impl IntoIterator<Item = (i64, Member)>) -> RowId {
        self.rows.push(members.into_iter().collect())
    }

    /// The variable that stands for `var`'s class.
    #[inline]
    pub fn find(&mut self, var: Var) -> Var {
        self.classes.find(var)
    }

    #[inline]
    pub fn are_equal(&mut self, a: Var, b: Var) -> bool {
        self.classes.unioned(a, b)
    }

    #[inline]
    pub fn class(&mut self, var: Var) -> ClassValue {
        self.classes.probe_value(var)
    }

    #[inline]
    pub fn shape(&mut self, var: Var) -> Shape {
        self.class(var).shape
    }

    #[inline]
    pub fn strength(&mut self, var: Var) -> Strength {
        self.shape(var).strength()
    }

    pub(super) fn set_class(&mut self, var: Var, class: ClassValue) {
        self.classes.union_value(var, class);
    }

    pub(super) fn set_shape(&mut self, var: Var, shape: Shape) {
        let class = self.class(var);
        self.set_class(var, ClassValue { shape, ..class });
    }

    /// Makes one class of two, with `kept`'s shape. The caller takes care of the parts of `absorbed`'s.
    pub(super) fn union(&mut self, absorbed: Var, kept: Var) {
        let old = self.class(absorbed);
        let new = self.class(kept);
        if old.is_shared && !new.is_shared {
            let parts = self.parts(new.shape);
            self.escaped.extend(parts);
        }
        self.classes.union(absorbed, kept);
        let merged =
            ClassValue { is_shared: old.is_shared || new.is_shared, is_member: old.is_member || new.is_member, ..new };
        if merged != new {
            self.set_class(kept, merged);
        }
    }

    /// Runs `change`. If it fails, the table is as it was before.
    pub(super) fn or_undo<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, Clash>) -> Result<T, Clash> {
        let snapshot = self.classes.snapshot();
        let edits = self.row_edits.len();
        let pointees = self.joined_pointees.len();
        let escaped = self.escaped.len();
        self.open_snapshots += 1;
        let outcome = change(self);
        self.open_snapshots -= 1;
        if outcome.is_ok() {
            self.classes.commit(snapshot);
            if self.open_snapshots == 0 {
                self.row_edits.clear();
            }
            return outcome;
        }
        self.classes.rollback_to(snapshot);
        for RowEdit { row, offset, old } in self.row_edits.drain(edits..).rev() {
            match old {
                Some(member) => self.rows[row].insert(offset, member),
                None => self.rows[row].remove(&offset),
            };
        }
        self.joined_pointees.truncate(pointees);
        self.escaped.truncate(escaped);
        outcome
    }

    pub fn row(&self, row: RowId) -> &BTreeMap<i64, Member> {
        &self.rows[row]
    }

    /// The members of an open type that are not at offset 0, within a range of offsets.
    pub(super) fn others(
        &self,
        open: Open,
        range: impl RangeBounds<i64>,
    ) -> impl DoubleEndedIterator<Item = (i64, Member)> {
        let members = open.others.map(|row| self.rows[row].range(range));
        members.into_iter().flatten().map(|(&offset, &member)| (offset, member))
    }

    pub(super) fn count_of_others(&self, open: Open) -> usize {
        open.others.map_or(0, |row| self.rows[row].len())
    }

    /// An open type's members, in order of offset.
    pub fn members(&self, open: Open) -> RowMembers {
        let first = open.first.map(|member| (0, member));
        self.others(open, ..0).chain(first).chain(self.others(open, 0..)).collect()
    }

    /// The last member that starts at or before `offset`.
    pub(super) fn member_up_to(&self, open: Open, offset: i64) -> Option<(i64, Member)> {
        let other = self.others(open, ..=offset).next_back();
        match open.first {
            Some(first) if offset >= 0 && other.is_none_or(|(start, _)| start < 0) => Some((0, first)),
            _ => other,
        }
    }

    /// Adds, replaces or removes a member of an open type.
    pub(super) fn set_member(&mut self, holder: Var, offset: i64, member: Option<Member>) {
        let class = self.class(holder);
        let Shape::Open(mut open) = class.shape else { unreachable!("a closed type's members never change") };
        if offset == 0 {
            open.first = member;
        } else {
            let row = open.others.unwrap_or_else(|| self.add_row([]));
            let old = match member {
                Some(member) => self.rows[row].insert(offset, member),
                None => self.rows[row].remove(&offset),
            };
            if self.open_snapshots > 0 {
                self.row_edits.push(RowEdit { row, offset, old });
            }
            open.others = if self.rows[row].is_empty() { None } else { Some(row) };
        }
        if Shape::Open(open) != class.shape {
            self.set_class(holder, ClassValue { shape: Shape::Open(open), ..class });
        }
        if let Some(Member { var, .. }) = member {
            let inner = self.class(var);
            if !inner.is_member {
                self.set_class(var, ClassValue { is_member: true, ..inner });
            }
            if class.is_shared && !inner.is_shared {
                self.escaped.push(var);
            }
        }
    }

    /// The variables that a shape names: its members, its element or its pointee.
    pub fn parts(&self, shape: Shape) -> SmallVec<[Var; 4]> {
        match shape {
            Shape::Open(open) => {
                open.first.into_iter().chain(self.others(open, ..).map(|(_, member)| member)).map(|it| it.var).collect()
            }
            Shape::Closed(closed) => match closed.parts {
                Parts::Scalar => SmallVec::new(),
                Parts::Pointee(part) | Parts::Lanes(part) | Parts::Elements(part) => SmallVec::from_elem(part, 1),
                Parts::Members(row) => self.rows[row].values().map(|member| member.var).collect(),
            },
        }
    }

    /// The member, element or lane at offset 0.
    pub fn first_member(&mut self, var: Var) -> Option<Var> {
        match self.shape(var) {
            Shape::Open(open) => open.first.map(|member| member.var),
            Shape::Closed(closed) => match closed.parts {
                Parts::Scalar | Parts::Pointee(_) => None,
                Parts::Lanes(part) | Parts::Elements(part) => Some(part),
                Parts::Members(row) => self.rows[row].get(&0).map(|member| member.var),
            },
        }
    }

    /// `var`, its first member, that one's first member, and so on.
    pub fn first_members(&mut self, var: Var) -> SmallVec<[Var; 4]> {
        let mut chain = SmallVec::from_elem(var, 1);
        while chain.len() < FIRST_MEMBER_DEPTH
            && let Some(inner) = self.first_member(chain[chain.len() - 1])
        {
            chain.push(inner);
        }
        chain
    }

    /// The closed type that `var` is, or that is all that is known of it.
    pub fn sole_type(&mut self, mut var: Var) -> Option<Closed> {
        for _ in 0..FIRST_MEMBER_DEPTH {
            match self.shape(var) {
                Shape::Closed(closed) => return Some(closed),
                Shape::Open(Open { first: Some(first), others: None, hint: None, .. }) => var = first.var,
                Shape::Open(_) => return None,
            }
        }
        None
    }

    /// How many bytes a type is sure to cover.
    pub(super) fn extent(&mut self, mut var: Var) -> i64 {
        let mut start = 0i64;
        let mut least = 0i64;
        for _ in 0..FIRST_MEMBER_DEPTH {
            match self.shape(var) {
                Shape::Closed(closed) => return least.max(start.saturating_add_unsigned(closed.size)),
                Shape::Open(open) => {
                    let hinted = open.hint.map_or(1, |hint| hint.least_size.max(1));
                    least = least.max(start.saturating_add(hinted.into()));
                    match self.member_up_to(open, i64::MAX) {
                        Some((offset @ 0.., last)) => (start, var) = (start.saturating_add(offset), last.var),
                        _ => break,
                    }
                }
            }
        }
        least
    }
}

/// Two types cannot be made equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash;

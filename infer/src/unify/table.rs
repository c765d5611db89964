//! The classes of type variables, their rows, and the snapshots that undo a failed attempt.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use ena::unify::{InPlaceUnificationTable, NoError, UnifyKey, UnifyValue};
use smallvec::{SmallVec, smallvec};

use super::fit::Fit;
use super::row::Row;
use super::{Closed, Hint, Member, Open, Parts, RowId, Shape, Strength, Var};

/// How many first members, one inside another, a query looks through. Open rows may contain each other.
pub(super) const FIRST_MEMBER_DEPTH: usize = 32;

/// A class's value in `ena`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassValue {
    pub shape: Shape,
    /// Whether more than one function can see it, so that it must not be generalised. Its parts are then shared too.
    pub is_shared: bool,
    /// Whether a guess has made it one with another struct.
    pub is_guessed: bool,
    /// The rows that it is a member of, if it can still grow.
    pub(super) holders: PackedOption<HolderList>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HolderList(u32);
entity_impl!(HolderList, "holders");

/// A list of places, as a tree whose nodes never change, so that a union joins two in one step and nothing need be undone.
#[derive(Clone, Copy)]
pub(super) enum Holders {
    /// A row, and an offset at which it has had the member.
    One(Var, i64),
    Both(HolderList, HolderList),
}

impl UnifyKey for Var {
    type Value = ClassValue;

    fn index(&self) -> u32 {
        self.as_u32()
    }

    fn from_index(index: u32) -> Self {
        Self::from_u32(index)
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caps {
    /// The attempts that were given up as too deep or too long.
    pub attempts: usize,
    /// The signatures that were too large to generalise in full.
    pub schemes: usize,
    /// The members that a struct was too large or too deep to keep.
    pub members: usize,
}

#[derive(Default)]
pub struct Table {
    classes: InPlaceUnificationTable<Var>,
    /// Rows are kept beside `ena`'s values, because its undo log would copy a whole row for each new member.
    rows: PrimaryMap<RowId, Row>,
    row_edits: Vec<RowEdit>,
    open_snapshots: u32,
    pub(super) holder_lists: PrimaryMap<HolderList, Holders>,
    /// The holders of the classes that have grown in this attempt, and so may now cover their neighbours.
    pub(super) grown: Vec<HolderList>,
    pub(super) is_frozen: bool,
    /// Each union, with an offset and an open struct that lies there in some variant.
    pub(super) variants: Vec<(Var, i64, Member)>,
    pub(super) fit: Fit,
    /// The pointee of a pointer in a union, and that of one use of it. Each variant may have its own, so they stay apart.
    pub union_pointees: Vec<(Var, Var)>,
    /// The pointees of members that an attempt joined. They are unified once it has succeeded.
    pub(super) joined_pointees: Vec<(Var, Var)>,
    /// The classes that an attempt made parts of a shared one. They are marked once it has succeeded.
    pub(super) escaped: Vec<Var>,
    /// How many more inner attempts may fail before the outermost one gives up.
    pub(super) retries: u32,
    /// How often two members at one offset have had no common type, even in an alternative that was undone.
    pub(super) failed_joins: u64,
    /// How many members of long rows all attempts have moved, whether they succeeded or not.
    pub(super) moved: usize,
    /// How often each limit has cost precision.
    pub caps: Caps,
}

impl Table {
    /// How many variables there are. They are numbered from 0.
    pub fn count(&self) -> usize {
        self.classes.len()
    }

    pub fn vars(&self) -> impl ExactSizeIterator<Item = Var> + use<> {
        (0..self.count()).map(Var::new)
    }

    /// The variable that stands for each class.
    pub fn roots(&self) -> Vec<Var> {
        self.vars().filter(|&var| self.classes.try_probe_value(var).is_some()).collect()
    }

    pub fn add(&mut self, shape: Shape) -> Var {
        self.classes.new_key(ClassValue { shape, is_shared: false, is_guessed: false, holders: None.into() })
    }

    pub fn unbound(&mut self) -> Var {
        self.add(Shape::Open(Open::default()))
    }

    pub fn add_row(&mut self, row: Row) -> RowId {
        self.rows.push(row)
    }

    /// The variable that stands for `var`'s class.
    #[inline]
    pub fn find(&mut self, var: Var) -> Var {
        self.classes.inlined_probe_key_value(var).0
    }

    #[inline]
    pub fn are_equal(&mut self, a: Var, b: Var) -> bool {
        self.find(a) == self.find(b)
    }

    #[inline]
    pub fn class(&mut self, var: Var) -> ClassValue {
        self.classes.inlined_probe_value(var)
    }

    #[inline]
    pub fn shape(&mut self, var: Var) -> Shape {
        self.class(var).shape
    }

    #[inline]
    pub fn strength(&mut self, var: Var) -> Strength {
        match self.shape(var).strength() {
            Strength::FirstMember if self.bounded_core(var).is_some() => Strength::Row,
            strength => strength,
        }
    }

    /// `var`, or else the innermost first member that is all that is known of it.
    pub fn core(&mut self, mut var: Var) -> Var {
        for _ in 0..FIRST_MEMBER_DEPTH {
            let Shape::Open(open) = self.shape(var) else { break };
            let Some(only) = open.only_member() else { break };
            var = only;
        }
        var
    }

    pub fn bounded_core(&mut self, var: Var) -> Option<Var> {
        let core = self.core(var);
        self.shape(core).is_bounded().then_some(core)
    }

    /// Whether it is open, and a member of some open row.
    pub fn is_member(&mut self, var: Var) -> bool {
        self.class(var).holders.is_some()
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
        // A row that learns where it ends may no longer run on into its holder's next element.
        let gains_end =
            matches!(old.shape, Shape::Open(Open { size: 0, others: Some(_), .. })) && new.shape.is_bounded();
        if old.holders.is_some() && (gains_end || self.extent(kept) > self.extent(absorbed)) {
            self.grown.extend(old.holders.expand());
        }
        self.classes.union(absorbed, kept);
        let holders =
            if matches!(new.shape, Shape::Open(_)) { self.joined(old.holders, new.holders) } else { None.into() };
        let is_shared = old.is_shared || new.is_shared;
        let is_guessed = (old.is_guessed || new.is_guessed) && matches!(new.shape, Shape::Open(_));
        let merged = ClassValue { is_shared, is_guessed, holders, ..new };
        if merged != new {
            self.set_class(kept, merged);
        }
    }

    /// Says which struct of the source one use of a declared type is.
    pub fn name_instance(&mut self, var: Var, name: u32) {
        if let Shape::Closed(closed @ Closed { is_instance: true, .. }) = self.shape(var) {
            self.set_shape(var, Shape::Closed(Closed { hint: Some(name), ..closed }));
        }
    }

    /// From now on a hinted row gains no member.
    pub fn complete(&mut self, var: Var) {
        if let Shape::Open(open @ Open { hint: Some(hint), .. }) = self.shape(var) {
            self.set_shape(var, Shape::Open(Open { hint: Some(Hint { is_complete: true, ..hint }), ..open }));
        }
    }

    /// Runs `change`. If it fails, the table is as it was before.
    pub(super) fn or_undo<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, Clash>) -> Result<T, Clash> {
        let snapshot = self.classes.snapshot();
        let edits = self.row_edits.len();
        let pointees = self.joined_pointees.len();
        let escaped = self.escaped.len();
        let grown = self.grown.len();
        let union_pointees = self.union_pointees.len();
        let variants = self.variants.len();
        let fit = self.fit;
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
            self.rows[row].set(offset, old);
        }
        self.joined_pointees.truncate(pointees);
        self.escaped.truncate(escaped);
        self.grown.truncate(grown);
        self.union_pointees.truncate(union_pointees);
        self.variants.truncate(variants);
        self.fit = fit;
        outcome
    }

    pub fn row(&self, row: RowId) -> &Row {
        &self.rows[row]
    }

    /// The members of an open type that are not at offset 0.
    pub(super) fn others(&self, open: Open) -> &Row {
        open.others.map_or(Row::EMPTY, |row| &self.rows[row])
    }

    pub(super) fn count_of_others(&self, open: Open) -> usize {
        self.others(open).len()
    }

    /// An open type's members, in order of offset.
    pub fn members(&self, open: Open) -> RowMembers {
        let mut members = RowMembers::new();
        self.others(open).iter().for_each(|entry| members.push(entry));
        if let Some(first) = open.first {
            members.insert(members.partition_point(|&(offset, _)| offset < 0), (0, first));
        }
        members
    }

    /// The members of an open type or of a closed struct, in order of offset. Any other type has none.
    pub fn struct_members(&mut self, var: Var) -> RowMembers {
        match self.shape(var) {
            Shape::Open(open) => self.members(open),
            Shape::Closed(Closed { parts: Parts::Members(row), .. }) => self.rows[row].iter().collect(),
            Shape::Closed(_) => RowMembers::new(),
        }
    }

    /// The last member that starts at or before `offset`.
    #[inline]
    pub(super) fn member_up_to(&self, open: Open, offset: i64) -> Option<(i64, Member)> {
        let other = self.others(open).up_to(offset);
        match open.first {
            Some(first) if offset >= 0 && other.is_none_or(|(start, _)| start < 0) => Some((0, first)),
            _ => other,
        }
    }

    pub(super) fn edit_row(&mut self, row: RowId, offset: i64, member: Option<Member>) {
        let old = self.rows[row].set(offset, member);
        if self.open_snapshots > 0 {
            self.row_edits.push(RowEdit { row, offset, old });
        }
    }

    /// Adds, replaces or removes a member of an open type.
    pub(super) fn set_member(&mut self, holder: Var, offset: i64, member: Option<Member>) {
        let class = self.class(holder);
        let Shape::Open(mut open) = class.shape else { unreachable!("a closed type's members never change") };
        let old = self.member_up_to(open, offset).filter(|&(start, _)| start == offset);
        if offset == 0 {
            open.first = member;
        } else {
            let row = open.others.unwrap_or_else(|| self.add_row(Row::default()));
            self.edit_row(row, offset, member);
            open.others = if self.rows[row].is_empty() { None } else { Some(row) };
        }
        if Shape::Open(open) != class.shape {
            self.set_class(holder, ClassValue { shape: Shape::Open(open), ..class });
        }
        let Some(Member { var, .. }) = member else { return };
        if old.is_some_and(|(_, old)| old.var == var) {
            return;
        }
        self.add_holder(var, holder, offset);
        if class.is_shared {
            self.escaped.push(var);
        }
        self.note_growth_at(holder, offset);
    }

    /// The variables that a shape names: its members, its element or its pointee.
    pub fn parts(&self, shape: Shape) -> SmallVec<[Var; 8]> {
        match shape {
            Shape::Open(open) => open
                .first
                .into_iter()
                .chain(self.others(open).iter().map(|(_, member)| member))
                .map(|it| it.var)
                .collect(),
            Shape::Closed(closed) => match closed.parts {
                Parts::Scalar => SmallVec::new(),
                Parts::Pointee(part) | Parts::Lanes(part) | Parts::Elements(part) => smallvec![part],
                Parts::Members(row) => self.rows[row].iter().map(|(_, member)| member.var).collect(),
            },
        }
    }

    /// The member, element or lane at offset 0.
    #[inline]
    pub fn first_member(&mut self, var: Var) -> Option<Var> {
        match self.shape(var) {
            Shape::Open(open) => open.first.map(|member| member.var),
            Shape::Closed(closed) => match closed.parts {
                Parts::Scalar | Parts::Pointee(_) => None,
                Parts::Lanes(part) | Parts::Elements(part) => Some(part),
                Parts::Members(row) => self.rows[row].get(0).map(|member| member.var),
            },
        }
    }

    /// `var`, its first member, that one's first member, and so on.
    pub fn first_members(&mut self, var: Var) -> SmallVec<[Var; 8]> {
        let mut chain: SmallVec<_> = smallvec![var];
        while chain.len() < FIRST_MEMBER_DEPTH
            && let Some(inner) = self.first_member(chain[chain.len() - 1])
        {
            chain.push(inner);
        }
        chain
    }

    /// The closed type that `var` is, or that is all that is known of it.
    pub fn sole_type(&mut self, var: Var) -> Option<Closed> {
        let core = self.core(var);
        if let Shape::Closed(closed) = self.shape(core) { Some(closed) } else { None }
    }

    /// How many bytes a type is sure to cover. That is without end if it holds itself.
    pub fn extent(&mut self, mut var: Var) -> i64 {
        let mut start = 0i64;
        for _ in 0..FIRST_MEMBER_DEPTH {
            match self.shape(var) {
                Shape::Closed(closed) => return start.saturating_add_unsigned(closed.size - u64::from(closed.padding)),
                Shape::Open(open) if open.size != 0 => return start.saturating_add(open.size.into()),
                Shape::Open(open) => match self.member_up_to(open, i64::MAX) {
                    Some((offset @ 0.., last)) => (start, var) = (start.saturating_add(offset), last.var),
                    _ => return start.saturating_add(1),
                },
            }
        }
        i64::MAX
    }
}

/// Two types cannot be made equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash;

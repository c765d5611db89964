//! The typing rules: unification, the selection of a member, indexing, and coercion.
//!
//! Each public function is an *attempt*: it either succeeds, or leaves the table as it was.
//!
//! Two rows unify by joining their members by offset. A member is never related to its holder by an equation, so
//! `select(&a->x, &b->y)` unifies two members and not their parents. There is no occurs check: a cycle through a
//! pointer is a recursive type, and a class that becomes its own member is an array's element.

use super::table::{Clash, RowMembers};
use super::{Closed, Label, Member, Open, Parts, Shape, Strength, Table, Var};
use crate::gcd;

/// Types that differ only deeper than this count as clashing, which bounds the stack.
const DEEPEST: u32 = 200;
/// One attempt may back out of this many alternatives, which keeps it from trying every combination of them.
const RETRIES: u32 = 4096;
/// A longer row is not searched for itself at each union. If it has become its own member, `close` drops that.
const LONGEST_SEARCHED_ROW: usize = 128;

/// Attempts may move this many members of long rows for each variable. Those that succeed need far fewer, so this
/// only stops a module that makes one clashing attempt again and again from taking quadratic time.
const MOVES_FOR_EACH_VAR: usize = 32;

/// How a pointer to one type becomes a pointer to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coercion {
    Unified,
    /// The second type is a first member of the first, at some depth.
    Descended,
    Cast,
}

/// Where an attempt is within the types that it started from.
#[derive(Clone, Copy, Default)]
struct UnifyDepth {
    depth: u32,
    /// Inside a struct, pointees that clash cost a cast at the load, and do not keep two structs apart.
    in_struct: bool,
}

impl UnifyDepth {
    fn deeper(self, enters_struct: bool) -> Result<Self, Clash> {
        if self.depth == DEEPEST {
            return Err(Clash);
        }
        Ok(Self { depth: self.depth + 1, in_struct: self.in_struct || enters_struct })
    }
}

/// Whether a member of a struct may share its bytes with one of another type, as in a C union.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unions {
    Allowed,
    Refused,
}

impl Table {
    /// Makes two types equal.
    pub fn unify(&mut self, a: Var, b: Var) -> Result<(), Clash> {
        if self.are_equal(a, b) {
            return Ok(());
        }
        self.attempt(|table| table.equate(a, b, UnifyDepth::default()))
    }

    /// Records that `member` lies `offset` bytes into `holder`.
    pub fn select(&mut self, holder: Var, offset: i64, member: Member) -> Result<(), Clash> {
        self.attempt(|table| table.place(holder, offset, member, Unions::Allowed, UnifyDepth::default()))
    }

    /// Records that `element` lies any multiple of `stride` bytes from the start of `base`. They are then the same
    /// type, or else `base` starts with an array of `element`.
    pub fn index(&mut self, base: Var, stride: u64, element: Var) -> Coercion {
        let stepped = self.attempt(|table| table.step(element, stride, UnifyDepth::default()));
        if stepped.is_err() {
            return Coercion::Cast;
        }
        self.coerce_to_member(base, Member { var: element, stride: u32::try_from(stride).unwrap_or(0) })
    }

    /// Lets a pointer to `from` flow into a pointer to `to`.
    pub fn coerce(&mut self, from: Var, to: Var) -> Coercion {
        self.coerce_to_member(from, Member::single(to))
    }

    /// Like `coerce`. If it descends, and `to` has a stride, `from` starts with an array.
    pub fn coerce_to_member(&mut self, from: Var, to: Member) -> Coercion {
        if self.are_equal(from, to.var) {
            return Coercion::Unified;
        }
        let descends_first = self.prefers_descent(from, to.var);
        if !descends_first && self.unify(from, to.var).is_ok() {
            return Coercion::Unified;
        }
        if self.attempt(|table| table.descend(from, to, UnifyDepth::default())).is_ok() {
            return Coercion::Descended;
        }
        if descends_first && self.unify(from, to.var).is_ok() {
            return Coercion::Unified;
        }
        Coercion::Cast
    }

    /// An array decays to its element, as in C. And a struct that meets another's member means its own first member.
    fn prefers_descent(&mut self, from: Var, to: Var) -> bool {
        let from = self.shape(from);
        let to = self.class(to);
        decays(from, to.shape) || from.is_composite() && to.is_member && to.shape.strength() == Strength::FirstMember
    }

    fn descend(&mut self, from: Var, to: Member, nesting: UnifyDepth) -> Result<(), Clash> {
        let first = self.first_member(from);
        match self.shape(from) {
            Shape::Closed(_) => self.place(first.ok_or(Clash)?, 0, to, Unions::Refused, nesting.deeper(false)?),
            // A hinted struct's inner structs are hinted too, so another struct at its address is not inside it.
            Shape::Open(Open { hint: Some(_), .. }) if self.shape(to.var).is_composite() => {
                let first = first.ok_or(Clash)?;
                if self.are_equal(first, to.var) { Ok(()) } else { self.descend(first, to, nesting.deeper(false)?) }
            }
            Shape::Open(_) if self.has_member(to.var, from) => Err(Clash),
            Shape::Open(_) => self.place(from, 0, to, Unions::Refused, nesting),
        }
    }

    /// Runs one attempt, and then what follows from its success.
    fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Result<(), Clash>) -> Result<(), Clash> {
        self.retries = RETRIES;
        self.or_undo(change)?;
        while let Some((a, b)) = self.joined_pointees.pop() {
            self.retries = RETRIES;
            // A clash here is not the attempt's: each of the two pointers keeps its own pointee.
            let _ = self.or_undo(|table| table.equate(a, b, UnifyDepth::default()));
        }
        self.share_escaped();
        Ok(())
    }

    /// Tries one of several alternatives within an attempt.
    fn succeeds(&mut self, change: impl FnOnce(&mut Self) -> Result<(), Clash>) -> bool {
        if self.retries == 0 {
            return false;
        }
        let outcome = self.or_undo(change);
        if outcome.is_err() {
            self.retries = self.retries.saturating_sub(1);
        }
        outcome.is_ok()
    }

    fn equate(&mut self, a: Var, b: Var, nesting: UnifyDepth) -> Result<(), Clash> {
        if self.are_equal(a, b) {
            return Ok(());
        }
        match (self.shape(a), self.shape(b)) {
            (Shape::Closed(left), Shape::Closed(right)) => self.equate_closed((a, left), (b, right), nesting),
            (Shape::Open(open), Shape::Closed(closed)) => self.bind((a, open), (b, closed), nesting),
            (Shape::Closed(closed), Shape::Open(open)) => self.bind((b, open), (a, closed), nesting),
            // The shorter row is moved into the longer, which keeps the total work near linear.
            (Shape::Open(left), Shape::Open(right)) if self.count_of_others(left) < self.count_of_others(right) => {
                self.merge_rows((a, left), (b, right), nesting)
            }
            (Shape::Open(left), Shape::Open(right)) => self.merge_rows((b, right), (a, left), nesting),
        }
    }

    fn equate_closed(&mut self, kept: (Var, Closed), other: (Var, Closed), nesting: UnifyDepth) -> Result<(), Clash> {
        if kept.1.label != other.1.label || !matches!(kept.1.label, Label::Declared(_)) {
            return Err(Clash);
        }
        let ours = self.parts(Shape::Closed(kept.1));
        let theirs = self.parts(Shape::Closed(other.1));
        debug_assert_eq!(ours.len(), theirs.len(), "a label stands for one layout");
        self.union(other.0, kept.0);
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            match kept.1.parts {
                Parts::Pointee(_) if nesting.in_struct || nesting.depth >= DEEPEST / 2 => {
                    self.joined_pointees.push((ours, theirs));
                }
                parts => self.equate(ours, theirs, nesting.deeper(matches!(parts, Parts::Members(_)))?)?,
            }
        }
        Ok(())
    }

    /// Gives an open class a closed type, in which all its members must find a place.
    fn bind(
        &mut self,
        (var, open): (Var, Open),
        (ty, closed): (Var, Closed),
        nesting: UnifyDepth,
    ) -> Result<(), Clash> {
        if open.stride != 0 && (closed.size == 0 || open.stride % closed.size != 0) {
            return Err(Clash);
        }
        if let Some(hint) = open.hint {
            let is_struct = matches!(closed.parts, Parts::Members(_));
            if !hint.may_be_declared || !is_struct || closed.size < hint.least_size.into() {
                return Err(Clash);
            }
        }
        self.union(var, ty);
        for (offset, member) in self.members_to_move(open)? {
            self.place(ty, offset, member, Unions::Allowed, nesting.deeper(false)?)?;
        }
        Ok(())
    }

    fn merge_rows(&mut self, absorbed: (Var, Open), kept: (Var, Open), nesting: UnifyDepth) -> Result<(), Clash> {
        if absorbed.1.hint.is_some() && kept.1.hint.is_some() {
            return Err(Clash);
        }
        let holder = kept.0;
        let nesting = nesting.deeper(false)?;
        let may_hold_itself = self.class(absorbed.0).is_member;
        self.union(absorbed.0, holder);
        if absorbed.1.hint.is_some() {
            self.set_shape(holder, Shape::Open(Open { hint: absorbed.1.hint, stride: 0, ..kept.1 }));
            self.step(holder, kept.1.stride, nesting)?;
        }
        if may_hold_itself && let Some(offset) = self.offset_of_member(holder, holder) {
            self.set_member(holder, offset, None);
            self.step(holder, offset.unsigned_abs(), nesting)?;
        }
        self.step(holder, absorbed.1.stride, nesting)?;
        let members = self.members_to_move(absorbed.1)?;
        self.place_all(holder, members, nesting)
    }

    fn members_to_move(&mut self, open: Open) -> Result<RowMembers, Clash> {
        let count = self.count_of_others(open);
        if count > LONGEST_SEARCHED_ROW {
            if self.moved + count > MOVES_FOR_EACH_VAR * self.count() {
                return Err(Clash);
            }
            self.moved += count;
        }
        Ok(self.members(open))
    }

    /// The member at offset 0 goes last, since the others tell whether it is in a struct and so may be a union.
    fn place_all(&mut self, holder: Var, mut members: RowMembers, nesting: UnifyDepth) -> Result<(), Clash> {
        members.sort_by_key(|&(offset, _)| offset == 0);
        for (offset, member) in members {
            self.place(holder, offset, member, Unions::Allowed, nesting)?;
        }
        Ok(())
    }

    fn has_member(&mut self, holder: Var, member: Var) -> bool {
        self.class(member).is_member && self.offset_of_member(holder, member).is_some()
    }

    fn offset_of_member(&mut self, holder: Var, wanted: Var) -> Option<i64> {
        let Shape::Open(open) = self.shape(holder) else { return None };
        if self.count_of_others(open) > LONGEST_SEARCHED_ROW {
            return None;
        }
        let found = self.members(open).into_iter().find(|(_, member)| self.are_equal(member.var, wanted));
        found.map(|(offset, _)| offset)
    }

    /// Records that another `var` lies `stride` bytes on. Members a whole stride apart become one.
    fn step(&mut self, var: Var, stride: u64, nesting: UnifyDepth) -> Result<(), Clash> {
        if stride == 0 {
            return Ok(());
        }
        let open = match self.shape(var) {
            Shape::Closed(closed) if closed.size != 0 && stride.is_multiple_of(closed.size) => return Ok(()),
            Shape::Closed(_) => return Err(Clash),
            Shape::Open(open) => open,
        };
        let stride = gcd(open.stride, stride);
        if stride == open.stride {
            return Ok(());
        }
        if stride > u32::MAX.into() || open.hint.is_some_and(|hint| stride < hint.least_size.into()) {
            return Err(Clash);
        }
        self.set_shape(var, Shape::Open(Open { first: None, others: None, stride, hint: open.hint }));
        let members = self.members_to_move(open)?;
        self.place_all(var, members, nesting.deeper(false)?)
    }

    fn place(
        &mut self,
        holder: Var,
        offset: i64,
        member: Member,
        unions: Unions,
        nesting: UnifyDepth,
    ) -> Result<(), Clash> {
        if self.are_equal(holder, member.var) {
            return self.step(holder, offset.unsigned_abs(), nesting);
        }
        match self.shape(holder) {
            Shape::Closed(closed) => self.place_in_closed((holder, closed), offset, member.var, unions, nesting),
            Shape::Open(open) => self.place_in_row((holder, open), offset, member, unions, nesting),
        }
    }

    /// Unifies `member` with the outermost part at `offset` that it fits.
    fn place_in_closed(
        &mut self,
        (mut part, mut closed): (Var, Closed),
        mut offset: i64,
        member: Var,
        unions: Unions,
        mut nesting: UnifyDepth,
    ) -> Result<(), Clash> {
        if closed.size != 0 && !(offset > 0 && self.ends_in_flexible_array(closed)) {
            offset = offset.rem_euclid(closed.size as i64);
        }
        let wanted = self.shape(member);
        let mut in_struct = false;
        let mut is_raw = false;
        loop {
            if offset == 0 && may_equal(closed, wanted) && self.succeeds(|table| table.equate(part, member, nesting)) {
                return Ok(());
            }
            is_raw |= closed.is_raw;
            let (start, inner) = match closed.parts {
                Parts::Scalar | Parts::Pointee(_) => break,
                Parts::Lanes(element) | Parts::Elements(element) => {
                    (offset - offset.rem_euclid(self.extent(element).max(1)), element)
                }
                Parts::Members(row) => {
                    in_struct = true;
                    let Some((&start, inner)) = self.row(row).range(..=offset).next_back() else { break };
                    (start, inner.var)
                }
            };
            let Shape::Closed(inner_type) = self.shape(inner) else { unreachable!("a closed type's parts are closed") };
            part = inner;
            closed = inner_type;
            offset -= start;
            nesting = nesting.deeper(in_struct)?;
            if offset >= closed.size as i64 && !is_flexible_array(closed, self) {
                break;
            }
        }
        let has_same_size = offset == 0 && self.sole_type(member).is_some_and(|sole| sole.size == closed.size);
        let is_union = unions == Unions::Allowed && in_struct && (is_raw || has_same_size);
        // An address that nothing is known of, such as one in padding, is no reason to keep two types apart.
        let says_nothing = unions == Unions::Allowed && wanted.strength() == Strength::Unbound;
        if is_union || says_nothing { Ok(()) } else { Err(Clash) }
    }

    fn ends_in_flexible_array(&mut self, closed: Closed) -> bool {
        let Parts::Members(row) = closed.parts else { return false };
        let Some((_, &last)) = self.row(row).last_key_value() else { return false };
        matches!(self.shape(last.var), Shape::Closed(last) if is_flexible_array(last, self))
    }

    fn place_in_row(
        &mut self,
        (holder, open): (Var, Open),
        given_offset: i64,
        member: Member,
        unions: Unions,
        nesting: UnifyDepth,
    ) -> Result<(), Clash> {
        let stride = open.stride as i64;
        let offset = if stride == 0 { given_offset } else { given_offset.rem_euclid(stride) };
        let in_struct = offset != 0 || Shape::Open(open).is_composite();
        let nesting = nesting.deeper(in_struct)?;
        let is_open = matches!(self.shape(member.var), Shape::Open(_));
        // A whole number of strides away lies another element of the same array.
        if offset == 0 && given_offset != 0 && is_open && self.succeeds(|it| it.equate(holder, member.var, nesting)) {
            return Ok(());
        }
        let size = self.extent(member.var);
        if stride != 0 && !is_open && offset + size > stride {
            return Err(Clash);
        }
        match self.member_up_to(open, offset) {
            Some((start, known)) if start == offset => {
                let unions = if in_struct || stride > size { unions } else { Unions::Refused };
                let outer = self.join(known.var, member.var, unions, nesting)?;
                let joined = Member { var: outer, stride: gcd(known.stride.into(), member.stride.into()) as u32 };
                if joined != known {
                    self.put(holder, offset, joined, nesting)?;
                }
                Ok(())
            }
            Some((start, before)) if offset < start.saturating_add(self.extent(before.var)) => {
                self.place(before.var, offset - start, member, unions, nesting)
            }
            _ => self.put(holder, offset, member, nesting),
        }
    }

    /// Sets a row's entry. The members that it covers move into it.
    fn put(&mut self, holder: Var, offset: i64, member: Member, nesting: UnifyDepth) -> Result<(), Clash> {
        // Joining two members may have closed their holder, or folded it, if it is one of their pointees.
        let Shape::Open(open) = self.shape(holder) else {
            return self.place(holder, offset, member, Unions::Allowed, nesting);
        };
        if open.stride != 0 && !(0..open.stride as i64).contains(&offset) {
            return self.place(holder, offset, member, Unions::Allowed, nesting);
        }
        let end = offset.saturating_add(self.extent(member.var));
        let mut covered: RowMembers = self.others(open, offset..end).filter(|&(start, _)| start != offset).collect();
        if offset < 0 && end > 0 {
            covered.extend(open.first.map(|first| (0, first)));
        }
        self.set_member(holder, offset, Some(member));
        for &(start, _) in &covered {
            self.set_member(holder, start, None);
        }
        for (start, inner) in covered {
            self.place(member.var, start - offset, inner, Unions::Allowed, nesting)?;
        }
        Ok(())
    }

    /// Reconciles two members at one offset, and gives the one that the row keeps.
    fn join(&mut self, known: Var, new: Var, unions: Unions, nesting: UnifyDepth) -> Result<Var, Clash> {
        if self.are_equal(known, new) || self.succeeds(|table| table.equate(known, new, nesting)) {
            return Ok(known);
        }
        for (outer, inner) in [(known, new), (new, known)] {
            let may_hold = self.shape(outer).is_composite() && self.extent(outer) >= self.extent(inner);
            if may_hold && self.succeeds(|table| table.descend(outer, Member::single(inner), nesting)) {
                return Ok(outer);
            }
        }
        match (self.sole_type(known), self.sole_type(new)) {
            (Some(a), Some(b)) if unions == Unions::Allowed && a.size == b.size => {
                // Which of the two names the union does not depend on which came first.
                let rank = |closed: Closed| (matches!(closed.parts, Parts::Pointee(_)), closed.label);
                Ok(if rank(b) > rank(a) { new } else { known })
            }
            _ => Err(Clash),
        }
    }
}

/// Whether a pointer to `from` is better taken as one to its first element. It is, unless `to` steps over whole arrays.
fn decays(from: Shape, to: Shape) -> bool {
    match (from, to) {
        (Shape::Closed(Closed { parts: Parts::Elements(_), size, .. }), Shape::Open(open)) => {
            open.stride == 0 || open.stride != size
        }
        _ => false,
    }
}

/// A quick test that spares most attempts that would fail.
fn may_equal(part: Closed, member: Shape) -> bool {
    match member {
        Shape::Closed(closed) => closed.label == part.label,
        Shape::Open(_) => !decays(Shape::Closed(part), member),
    }
}

/// C ends a struct with an array of no elements, or of one, where any number may follow.
fn is_flexible_array(closed: Closed, table: &mut Table) -> bool {
    matches!(closed.parts, Parts::Elements(element) if closed.size as i64 <= table.extent(element))
}

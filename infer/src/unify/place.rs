//! Places a member in a type: beside the members that it has, inside one of them, or around some.

use super::fit::SEVERE_CONFLICT;
use super::nesting::{Nesting, Unions};
use super::table::{Clash, FIRST_MEMBER_DEPTH, RowMembers};
use super::{Evidence, Member, Open, Parts, Shape, Strength, Table, Var};

impl Table {
    pub(super) fn place(
        &mut self,
        holder: Var,
        offset: i64,
        member: Member,
        unions: Unions,
        nesting: Nesting,
    ) -> Result<(), Clash> {
        let member = self.with_inner_evidence(member);
        if self.are_equal(holder, member.var) {
            return self.step(holder, offset.unsigned_abs(), nesting);
        }
        match self.shape(holder) {
            Shape::Closed(closed) => self.place_in_closed((holder, closed), offset, member, unions, nesting),
            Shape::Open(open) => self.place_in_row((holder, open), offset, member, unions, nesting),
        }
    }

    /// An access through a member's address is evidence for that member.
    pub(super) fn with_inner_evidence(&mut self, mut member: Member) -> Member {
        let mut inner = member.var;
        for _ in 0..FIRST_MEMBER_DEPTH {
            let Shape::Open(Open { first: Some(first), others: None, hint: None, .. }) = self.shape(inner) else {
                break;
            };
            member.evidence = member.evidence | first.evidence;
            inner = first.var;
        }
        member
    }

    /// Makes `to` a first member of `from`, at some depth.
    pub(super) fn descend(&mut self, from: Var, to: Member, nesting: Nesting) -> Result<(), Clash> {
        let nesting = self.deeper(nesting, false)?;
        match self.shape(from) {
            Shape::Closed(closed) => {
                if let Parts::Members(row) = closed.parts {
                    self.add_evidence(row, 0, Member { name: None, ..to });
                }
                let first = self.first_member(from).ok_or(Clash)?;
                self.place(first, 0, to, Unions::Refused, nesting)
            }
            Shape::Open(_) if self.starts_with(to.var, from) => Err(Clash),
            Shape::Open(_) => self.place(from, 0, Member { name: None, ..to }, Unions::Refused, nesting),
        }
    }

    fn place_in_row(
        &mut self,
        (holder, open): (Var, Open),
        given_offset: i64,
        member: Member,
        unions: Unions,
        nesting: Nesting,
    ) -> Result<(), Clash> {
        let stride = i64::from(open.stride);
        let offset = if stride == 0 { given_offset } else { given_offset.rem_euclid(stride) };
        let in_struct = offset != 0 || Shape::Open(open).is_composite();
        let in_union = nesting.in_union || open.is_union;
        let nesting = self.deeper(Nesting { in_union, in_listed: open.hint.is_some(), ..nesting }, in_struct)?;
        let is_partial = matches!(self.shape(member.var), Shape::Open(Open { size: 0, .. }));
        // A whole number of strides away lies another element of the same array.
        if offset == 0 && given_offset != 0 && is_partial && self.succeeds(|it| it.equate(holder, member.var, nesting))
        {
            return Ok(());
        }
        if !open.is_partial() && self.starts_with(member.var, holder) {
            return if offset == 0 { Ok(()) } else { Err(Clash) };
        }
        if !self.has_room(open, offset, member.var) {
            let says_nothing = unions == Unions::Allowed && self.strength(member.var) == Strength::Unbound;
            return if says_nothing { Ok(()) } else { Err(Clash) };
        }
        if open.is_union && self.is_variant(member) {
            return self.add_variant(holder, offset, member, nesting);
        }
        let before = self.member_up_to(open, offset);
        let offset = match before {
            // A listed array runs on to the next member.
            Some((start, Member { stride: stride @ 1.., evidence, .. })) if evidence.has_any(Evidence::DECLARED) => {
                start + (offset - start) % i64::from(stride)
            }
            _ => offset,
        };
        match before {
            Some((start, known)) if start == offset => {
                let is_in_struct = in_struct || stride > self.extent(member.var).max(self.extent(known.var));
                let unions = match unions {
                    _ if open.is_union => Unions::Allowed,
                    _ if is_in_struct => unions,
                    _ => Unions::Refused,
                };
                let joined = self.join(known, member, unions, nesting)?;
                if joined != known {
                    self.put(holder, offset, joined, nesting)?;
                }
                Ok(())
            }
            Some((start, before)) if offset < start.saturating_add(self.extent(before.var)) => {
                let evidence = match self.succeeds(|it| it.place(before.var, offset - start, member, unions, nesting)) {
                    true => member.evidence,
                    false if unions == Unions::Refused => return Err(Clash),
                    false => {
                        self.conflict(SEVERE_CONFLICT, nesting);
                        Evidence::CLASHED
                    }
                };
                self.add_row_evidence(holder, start, evidence);
                Ok(())
            }
            _ => self.put(holder, offset, member, nesting),
        }
    }

    fn add_row_evidence(&mut self, holder: Var, offset: i64, evidence: Evidence) {
        if let Shape::Open(open) = self.shape(holder)
            && let Some((start, known)) = self.member_up_to(open, offset)
            && known.evidence | evidence != known.evidence
        {
            self.set_member(holder, start, Some(Member { evidence: known.evidence | evidence, ..known }));
        }
    }

    /// Whether a member would stay within its row's size and stride. A partial one may run on into the next element.
    pub(super) fn has_room(&mut self, open: Open, offset: i64, member: Var) -> bool {
        let extent = self.extent(member);
        let end = offset.saturating_add(extent);
        let is_partial = matches!(self.shape(member), Shape::Open(Open { size: 0, .. }));
        let fits_stride = open.stride == 0 || is_partial || end <= open.stride.into();
        let fits_size = open.size == 0 || offset >= 0 && end <= open.size.into();
        fits_stride && fits_size && extent != i64::MAX
    }

    /// Sets a row's entry. The members that it covers move into it.
    pub(super) fn put(&mut self, holder: Var, offset: i64, mut member: Member, nesting: Nesting) -> Result<(), Clash> {
        // Joining two members may have closed their holder, or folded it, if it is one of their pointees.
        let open = match self.shape(holder) {
            Shape::Open(open) if open.stride == 0 || (0..open.stride.into()).contains(&offset) => open,
            _ => return self.place(holder, offset, member, Unions::Allowed, nesting),
        };
        let end = offset.saturating_add(self.extent(member.var).max(1));
        let mut covered: RowMembers = self.others(open).range(offset.saturating_add(1)..end).collect();
        if offset < 0 && end > 0 {
            covered.extend(open.first.map(|first| (0, first)));
        }
        let old = self.member_up_to(open, offset).filter(|&(start, _)| start == offset);
        let is_new = old.is_none();
        if open.hint.is_some_and(|hint| hint.is_complete) && old.is_none_or(|(_, old)| old.var != member.var) {
            let says_nothing = self.strength(member.var) == Strength::Unbound;
            return if says_nothing || open.is_union { Ok(()) } else { Err(Clash) };
        }
        let is_scalar = self.sole_type(member.var).is_some_and(|it| !Shape::Closed(it).is_composite());
        // A struct's list has every struct in it, so no other can take the place of its members.
        let is_replaced = old.is_some_and(|(_, old)| old.evidence.is_listed() && !self.are_equal(old.var, member.var));
        let displaces = is_replaced || !is_scalar && covered.iter().any(|(_, it)| it.evidence.is_listed());
        if displaces && open.hint.is_some() && !open.is_union {
            return Err(Clash);
        }
        if is_new
            && is_scalar
            && let Some(&(start, _)) = covered.iter().find(|(_, it)| it.evidence.is_listed())
        {
            self.conflict(SEVERE_CONFLICT, nesting);
            self.add_row_evidence(holder, start, Evidence::CLASHED);
            return Ok(());
        }
        if covered.iter().any(|(_, it)| it.evidence.has_any(Evidence::USED)) {
            member.evidence = member.evidence | Evidence::ADDRESSED;
        }
        self.set_member(holder, offset, Some(member));
        for &(start, _) in &covered {
            self.set_member(holder, start, None);
        }
        if !covered.is_empty() {
            self.note_growth_at(holder, offset);
        }
        let nesting = self.deeper(nesting, true)?;
        for (start, inner) in covered {
            let before = self.fit;
            let is_placed =
                self.or_undo(|it| it.place(member.var, start - offset, inner, Unions::Allowed, nesting)).is_ok();
            if !is_placed {
                self.conflict(SEVERE_CONFLICT, nesting);
            }
            if is_scalar && (!is_placed || self.fit.conflicts > before.conflicts) {
                self.add_row_evidence(holder, offset, Evidence::CLASHED);
            }
        }
        Ok(())
    }
}

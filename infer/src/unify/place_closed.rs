//! Finds a member's place in a closed type, which gains no member but notes the evidence for those that it has.

use super::fit::{MILD_CONFLICT, SEVERE_CONFLICT};
use super::nesting::{Nesting, Unions, decays};
use super::table::Clash;
use super::{Closed, Evidence, Member, Parts, RowId, Shape, Strength, Table, Var};

impl Table {
    /// Adds what `member` says to the entry of a closed struct.
    pub(super) fn add_evidence(&mut self, row: RowId, offset: i64, member: Member) {
        let Some(known) = self.row(row).get(offset) else { return };
        let joined = Member { stride: 0, ..known.with(member) };
        if joined != known {
            self.edit_row(row, offset, Some(joined));
        }
    }

    /// Unifies `member` with the outermost part at `offset` that it fits.
    pub(super) fn place_in_closed(
        &mut self,
        (mut part, mut closed): (Var, Closed),
        mut offset: i64,
        mut member: Member,
        unions: Unions,
        mut nesting: Nesting,
    ) -> Result<(), Clash> {
        if closed.size != 0 && !(offset > 0 && self.ends_in_flexible_array(closed)) {
            offset = offset.rem_euclid(closed.size as i64);
        }
        let wanted = self.shape(member.var);
        let mut innermost_entry = None;
        let mut is_raw = false;
        loop {
            let may_be_equal = offset == 0 && may_equal(closed, wanted);
            if may_be_equal && self.succeeds(|table| table.equate(part, member.var, nesting)) {
                self.fit.agreements += u32::from(matches!(wanted, Shape::Closed(_)));
                return Ok(());
            }
            is_raw |= closed.is_raw;
            let (start, inner) = match closed.parts {
                Parts::Scalar | Parts::Pointee(_) => break,
                Parts::Lanes(element) | Parts::Elements(element) => {
                    (offset - offset.rem_euclid(self.element_size(element)), element)
                }
                Parts::Members(row) => {
                    let Some((start, entry)) = self.row(row).up_to(offset) else { break };
                    let name = if start == offset { member.name.take() } else { None };
                    self.compare_names(entry, Member { name, ..member }, nesting);
                    self.add_evidence(row, start, Member { name, ..member });
                    innermost_entry = Some((row, start));
                    (start, entry.var)
                }
            };
            offset -= start;
            nesting = self.deeper(nesting, innermost_entry.is_some())?;
            // In a report, a part that is a union or that debug info describes is a row.
            let Shape::Closed(inner_type) = self.shape(inner) else {
                let is_whole = offset == 0 && wanted.is_bounded();
                if is_whole && self.succeeds(|table| table.equate(inner, member.var, nesting)) {
                    return Ok(());
                }
                if offset >= self.extent(inner) {
                    break;
                }
                return self.place(inner, offset, member, unions, nesting);
            };
            part = inner;
            closed = inner_type;
            if offset >= closed.size as i64 && !self.is_flexible_array(closed) {
                break;
            }
        }
        match unions {
            Unions::Refused => Err(Clash),
            // An address that nothing is known of, such as one in padding, is no reason to keep two types apart.
            _ if wanted.strength() == Strength::Unbound => Ok(()),
            _ if is_raw && innermost_entry.is_some() => Ok(()),
            _ if !nesting.in_struct || member.evidence.is_listed() && !nesting.in_union => Err(Clash),
            Unions::Allowed => {
                let has_same_size = offset == 0 && self.sole_type(member.var).is_some_and(|it| it.size == closed.size);
                self.conflict(if has_same_size { MILD_CONFLICT } else { SEVERE_CONFLICT }, nesting);
                if let Some((row, start)) = innermost_entry {
                    self.add_evidence(row, start, Member::new(member.var, Evidence::CLASHED));
                }
                Ok(())
            }
        }
    }

    pub(super) fn element_size(&mut self, element: Var) -> i64 {
        match self.shape(element) {
            Shape::Closed(closed) => closed.size.max(1) as i64,
            Shape::Open(_) => self.extent(element),
        }
    }

    fn ends_in_flexible_array(&mut self, closed: Closed) -> bool {
        let Parts::Members(row) = closed.parts else { return false };
        let Some((_, last)) = self.row(row).up_to(i64::MAX) else { return false };
        matches!(self.shape(last.var), Shape::Closed(last) if self.is_flexible_array(last))
    }

    /// C ends a struct with an array of no elements, or of one, where any number may follow.
    fn is_flexible_array(&mut self, closed: Closed) -> bool {
        matches!(closed.parts, Parts::Elements(element) if closed.size as i64 <= self.element_size(element))
    }
}

/// A quick test that spares most attempts that would fail.
fn may_equal(part: Closed, member: Shape) -> bool {
    match member {
        Shape::Closed(closed) => closed.label == part.label,
        Shape::Open(_) => !decays(Shape::Closed(part), member),
    }
}

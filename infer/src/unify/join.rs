//! Reconciles two members at one offset: they are one type, or one starts with the other, or they conflict.

use super::fit::{MILD_CONFLICT, SEVERE_CONFLICT};
use super::nesting::{Nesting, Unions};
use super::table::Clash;
use super::{Evidence, Label, Member, Open, Parts, Shape, Table};

/// Of two members that conflict, the row keeps the greater. Their layouts break a tie.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MemberRank {
    is_listed: bool,
    is_used: bool,
    votes: u16,
    extent: i64,
    /// For one closed type, whether it is a pointer, and its label.
    sole_type: Option<(bool, Label)>,
}

impl Table {
    /// Gives the member that the row keeps.
    pub(super) fn join(
        &mut self,
        known: Member,
        new: Member,
        unions: Unions,
        nesting: Nesting,
    ) -> Result<Member, Clash> {
        self.compare_names(known, new, nesting);
        let [known, new] = [known, new].map(|member| self.with_inner_stride(member));
        let names_differ = known.name.zip(new.name).is_some_and(|(ours, theirs)| ours != theirs);
        let known = if names_differ && !known.evidence.is_listed() { known.clashed() } else { known };
        let both_ways = [(known, new), (new, known)];
        for (union, variant) in both_ways {
            if self.may_be_variant_of(variant, union)
                && let Some(outer) = self.nest(union, variant, nesting)
            {
                return Ok(outer);
            }
        }
        let nests_first = both_ways.into_iter().any(|(scalar, other)| self.is_outgrown(scalar, other));
        let failed_joins = self.failed_joins;
        if !nests_first && self.are_made_equal(known, new, nesting) {
            return Ok(known.with(new));
        }
        for (outer, inner) in both_ways {
            // Members that conflict do so however the structs around them nest. To try each way would take exponential time.
            if self.failed_joins != failed_joins {
                break;
            }
            let core = self.core(outer.var);
            let may_hold = self.shape(core).is_composite() && self.extent(outer.var) >= self.extent(inner.var);
            if may_hold && let Some(outer) = self.nest(outer, inner, nesting) {
                return Ok(outer);
            }
        }
        if nests_first && self.are_made_equal(known, new, nesting) {
            return Ok(known.with(new));
        }
        self.failed_joins += u64::from(!nesting.in_union);
        if unions == Unions::Refused {
            return Err(Clash);
        }
        Ok(self.settle_conflict(known, new, nesting).clashed())
    }

    /// A class forgets that it was indexed once it is closed, so its member must remember that.
    pub(super) fn with_inner_stride(&mut self, member: Member) -> Member {
        match self.shape(member.var) {
            Shape::Open(Open { stride: stride @ 1.., .. }) => Member { stride, ..member },
            _ => member,
        }
    }

    /// Debug info and a GEP may spell one name differently.
    pub(super) fn compare_names(&mut self, known: Member, new: Member, nesting: Nesting) {
        let is_in_debug_info = nesting.in_listed && known.evidence.has_any(Evidence::DECLARED);
        match known.name.zip(new.name) {
            Some((ours, theirs)) if ours == theirs => self.fit.agreements += 1,
            Some(_) if !is_in_debug_info && !known.evidence.has_any(Evidence::CLASHED) => {
                self.conflict(MILD_CONFLICT, nesting)
            }
            _ => {}
        }
    }

    /// A struct of a named union's own size may be a copy of that union.
    fn may_be_variant_of(&mut self, variant: Member, union: Member) -> bool {
        let Shape::Open(Open { is_union: true, hint, .. }) = self.shape(union.var) else { return false };
        let has_its_size = self.shape(variant.var).is_bounded() && self.extent(variant.var) == self.extent(union.var);
        !(hint.is_some() && has_its_size || self.are_equal(union.var, variant.var))
    }

    /// Unifying a closed type with a longer row would make that row an array, which only a listed member is reason for.
    fn is_outgrown(&mut self, member: Member, other: Member) -> bool {
        let Shape::Closed(closed) = self.shape(member.var) else { return false };
        !member.evidence.is_listed() && (closed.size as i64) < self.extent(other.var)
    }

    /// Two rows' own members count as agreements, and the rows do not.
    fn are_made_equal(&mut self, known: Member, new: Member, nesting: Nesting) -> bool {
        let are_closed = [known, new].iter().all(|it| matches!(self.shape(it.var), Shape::Closed(_)));
        let is_equal = self.are_equal(known.var, new.var) || self.succeeds(|it| it.equate(known.var, new.var, nesting));
        self.fit.agreements += u32::from(is_equal && are_closed);
        is_equal
    }

    fn nest(&mut self, outer: Member, inner: Member, nesting: Nesting) -> Option<Member> {
        let fits = self.succeeds(|table| table.descend(outer.var, inner, nesting));
        fits.then(|| Member { stride: outer.stride, ..outer.with(inner) })
    }

    fn settle_conflict(&mut self, known: Member, new: Member, nesting: Nesting) -> Member {
        let has_same_bytes = self.extent(known.var) == self.extent(new.var);
        self.conflict(if has_same_bytes { MILD_CONFLICT } else { SEVERE_CONFLICT }, nesting);
        if nesting.in_listed && known.evidence.is_listed() {
            return known;
        }
        let mut rank = |member: Member| MemberRank {
            is_listed: member.evidence.is_listed(),
            is_used: member.evidence.has_any(Evidence::ACCESSED | Evidence::ADDRESSED),
            // In a union the widest variant leaves the fewest bytes out.
            votes: if has_same_bytes || !nesting.in_union { member.votes } else { 0 },
            extent: self.extent(member.var),
            sole_type: self.sole_type(member.var).map(|it| (matches!(it.parts, Parts::Pointee(_)), it.label)),
        };
        let order = rank(new).cmp(&rank(known)).then_with(|| self.layout(new).cmp(&self.layout(known)));
        if order.is_gt() { new } else { known }
    }

    /// For a struct, the offset and the type of each member.
    fn layout(&mut self, member: Member) -> Vec<(i64, Option<Label>)> {
        let members = self.struct_members(member.var);
        members.into_iter().map(|(offset, inner)| (offset, self.sole_type(inner.var).map(|ty| ty.label))).collect()
    }
}

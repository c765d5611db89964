//! Makes two types equal, by placing the members of one in the other.

use super::nesting::{DEEPEST, LONG_ROW, Nesting, Unions};
use super::table::{Clash, FIRST_MEMBER_DEPTH, RowMembers};
use super::{Closed, Label, Naming, Open, Parts, Shape, Table, Var};
use crate::gcd;

impl Table {
    /// Where all else is equal, `a` is kept.
    pub(super) fn equate(&mut self, a: Var, b: Var, nesting: Nesting) -> Result<(), Clash> {
        if self.are_equal(a, b) {
            return Ok(());
        }
        match (self.shape(a), self.shape(b)) {
            (Shape::Closed(left), Shape::Closed(right)) => self.equate_closed((a, left), (b, right), nesting),
            (Shape::Open(open), Shape::Closed(closed)) => self.bind((a, open), (b, closed), nesting),
            (Shape::Closed(closed), Shape::Open(open)) => self.bind((b, open), (a, closed), nesting),
            (Shape::Open(left), Shape::Open(right)) => {
                // The shorter row is moved into the longer, which keeps the total work near linear.
                let rank = |open: Open| {
                    (open.hint.map(|it| it.naming), open.is_union, open.size != 0, self.count_of_others(open))
                };
                if rank(left) < rank(right) {
                    self.merge_rows((a, left), (b, right), nesting)
                } else {
                    self.merge_rows((b, right), (a, left), nesting)
                }
            }
        }
    }

    fn equate_closed(&mut self, kept: (Var, Closed), other: (Var, Closed), nesting: Nesting) -> Result<(), Clash> {
        let names_differ = kept.1.hint.zip(other.1.hint).is_some_and(|(ours, theirs)| ours != theirs);
        if kept.1.label != other.1.label || !matches!(kept.1.label, Label::Declared(_)) || names_differ {
            return Err(Clash);
        }
        if kept.1.hint.is_none() && other.1.hint.is_some() {
            self.set_shape(kept.0, Shape::Closed(Closed { hint: other.1.hint, ..kept.1 }));
        }
        match (kept.1.parts, other.1.parts) {
            (Parts::Pointee(ours), Parts::Pointee(theirs)) if nesting.in_union && self.class(kept.0).is_shared => {
                self.union_pointees.push((ours, theirs));
                self.escaped.push(theirs);
                return Ok(());
            }
            // One address may be that of either of two members, each of which keeps its own pointee.
            (Parts::Pointee(ours), Parts::Pointee(theirs))
                if nesting.in_struct
                    && self.is_shared(kept.0)
                    && self.is_shared(other.0)
                    && self.are_two_types(ours, theirs) =>
            {
                return Ok(());
            }
            (Parts::Members(ours), Parts::Members(_)) => {
                for (offset, member) in self.struct_members(other.0) {
                    self.add_evidence(ours, offset, member);
                }
            }
            _ => {}
        }
        let ours = self.parts(Shape::Closed(kept.1));
        let theirs = self.parts(Shape::Closed(other.1));
        debug_assert_eq!(ours.len(), theirs.len(), "a label stands for one layout");
        self.union(other.0, kept.0);
        let inner = self.deeper(nesting, matches!(kept.1.parts, Parts::Members(_)))?;
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            match kept.1.parts {
                Parts::Pointee(_) if nesting.in_struct || nesting.depth >= DEEPEST / 2 => {
                    self.joined_pointees.push((ours, theirs));
                }
                Parts::Pointee(_) => self.equate_pointees(ours, theirs, inner)?,
                _ => self.equate(ours, theirs, inner)?,
            }
        }
        Ok(())
    }

    /// Whether two classes are known to be different numbers, or different structs of the source.
    fn are_two_types(&mut self, a: Var, b: Var) -> bool {
        let [a, b] = [a, b].map(|var| self.core(var));
        match (self.shape(a), self.shape(b)) {
            (Shape::Closed(a), Shape::Closed(b)) => a.label != b.label,
            (Shape::Open(a), Shape::Open(b)) => {
                a.hint.zip(b.hint).is_some_and(|(a, b)| a.is_complete && a.name != b.name)
            }
            (Shape::Open(open), Shape::Closed(_)) | (Shape::Closed(_), Shape::Open(open)) => {
                open.hint.is_some_and(|it| it.is_complete)
            }
        }
    }

    /// Gives an open class a closed type, in which all its members must find a place.
    fn bind(&mut self, (var, open): (Var, Open), (ty, closed): (Var, Closed), nesting: Nesting) -> Result<(), Clash> {
        let is_struct = matches!(closed.parts, Parts::Members(_));
        let fits_stride = open.stride == 0 || closed.size != 0 && u64::from(open.stride) % closed.size == 0;
        let fits_size = open.size == 0 || is_same_size(open.size.into(), closed.size, is_struct);
        let fits_hint =
            open.hint.is_none_or(|hint| hint.naming == Naming::MayBeDeclared && is_struct && closed.hint.is_none());
        let is_inside = !open.is_partial() && (self.starts_with(ty, var) || self.extent(var) as u64 > closed.size);
        if open.is_union && open.hint.is_none() || !fits_stride || !fits_size || !fits_hint || is_inside {
            return Err(Clash);
        }
        if let Some(hint) = open.hint {
            self.name_instance(ty, hint.name);
        }
        self.union(var, ty);
        let nesting = self.deeper(Nesting { in_union: nesting.in_union || open.is_union, ..nesting }, false)?;
        for (offset, member) in self.members_to_move(open)? {
            self.place(ty, offset, member, Unions::Allowed, nesting)?;
        }
        Ok(())
    }

    fn merge_rows(&mut self, absorbed: (Var, Open), kept: (Var, Open), nesting: Nesting) -> Result<(), Clash> {
        let holder = kept.0;
        let sizes = [absorbed.1.size, kept.1.size].map(u64::from);
        let sizes_differ = !sizes.contains(&0) && !is_same_size(sizes[0], sizes[1], kept.1.hint.is_some());
        let outgrows = kept.1.size == 0 && absorbed.1.size != 0 && self.extent(holder) > absorbed.1.size.into();
        let namings = [absorbed.1, kept.1].map(|open| open.hint.map(|hint| hint.naming));
        let names_differ = namings[0].is_some() && namings != [Some(Naming::MayBeDeclared), Some(Naming::Declared)];
        if names_differ || sizes_differ || outgrows {
            return Err(Clash);
        }
        if !kept.1.is_partial()
            && (self.starts_with(holder, absorbed.0)
                || !absorbed.1.is_partial() && self.starts_with(absorbed.0, holder))
        {
            return Err(Clash);
        }
        if absorbed.1.is_union && !kept.1.is_union {
            return Err(Clash);
        }
        let nesting = self.deeper(nesting, false)?;
        let may_hold_itself = self.class(absorbed.0).holders.is_some();
        if kept.1.size == 0 && absorbed.1.size != 0 {
            self.set_shape(holder, Shape::Open(Open { size: absorbed.1.size, ..kept.1 }));
            let holders = self.class(holder).holders;
            self.grown.extend(holders.expand());
        }
        self.union(absorbed.0, holder);
        if may_hold_itself && let Some(offset) = self.offset_of_member(holder, holder) {
            self.set_member(holder, offset, None);
            self.step(holder, offset.unsigned_abs(), nesting)?;
        }
        self.step(holder, absorbed.1.stride.into(), nesting)?;
        let members = self.members_to_move(absorbed.1)?;
        self.place_all(holder, members, nesting)
    }

    /// The member at offset 0 goes last, since the others tell whether it is in a struct and so may be a union.
    fn place_all(&mut self, holder: Var, mut members: RowMembers, nesting: Nesting) -> Result<(), Clash> {
        members.sort_by_key(|&(offset, _)| offset == 0);
        for (offset, member) in members {
            self.place(holder, offset, member, Unions::Allowed, nesting)?;
        }
        Ok(())
    }

    /// Whether `inner` is a first member of `outer`, at any depth.
    pub(super) fn starts_with(&mut self, mut outer: Var, inner: Var) -> bool {
        let inner = self.find(inner);
        for _ in 1..FIRST_MEMBER_DEPTH {
            let Some(first) = self.first_member(outer) else { break };
            outer = self.find(first);
            if outer == inner {
                return true;
            }
        }
        false
    }

    fn offset_of_member(&mut self, holder: Var, wanted: Var) -> Option<i64> {
        let Shape::Open(open) = self.shape(holder) else { return None };
        if self.count_of_others(open) > LONG_ROW {
            return None;
        }
        let found = self.members(open).into_iter().find(|(_, member)| self.are_equal(member.var, wanted));
        found.map(|(offset, _)| offset)
    }

    /// Records that another `var` lies `stride` bytes on. Members a whole stride apart become one.
    pub(super) fn step(&mut self, var: Var, stride: u64, nesting: Nesting) -> Result<(), Clash> {
        if stride == 0 {
            return Ok(());
        }
        let open = match self.shape(var) {
            Shape::Closed(closed) if closed.size != 0 && stride.is_multiple_of(closed.size) => return Ok(()),
            Shape::Closed(_) => return Err(Clash),
            Shape::Open(open) => open,
        };
        let stride = u32::try_from(gcd(open.stride.into(), stride)).map_err(|_| Clash)?;
        if stride == open.stride {
            return Ok(());
        }
        if !open.is_partial() && self.extent(var) > stride.into() {
            return Err(Clash);
        }
        // A struct whose end is known is the same in an array as alone.
        if open.size != 0 {
            return Ok(());
        }
        self.set_shape(var, Shape::Open(Open { first: None, others: None, stride, ..open }));
        let members = self.members_to_move(open)?;
        let nesting = self.deeper(nesting, false)?;
        self.place_all(var, members, nesting)
    }
}

/// Whether two sizes are those of one type, if one of them may leave out the padding at its end.
fn is_same_size(a: u64, b: u64, may_be_padded: bool) -> bool {
    a == b || may_be_padded && [2, 4, 8, 16].into_iter().any(|align| a.min(b).next_multiple_of(align) == a.max(b))
}

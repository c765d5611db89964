//! Closes the open rows once every constraint is in, from the innermost outward.
//!
//! ```text
//! { 0: float, 8: float | ... }               float            one type at multiples of its size is an array's element
//! { 0: float, 4: i32 | ... }, stride 16      { float, i32 }   of 16 bytes
//! ```

use cranelift_entity::SecondaryMap;

use super::table::RowMembers;
use super::{Closed, Label, Member, Open, Parts, Shape, Strength, Table, Var};

/// A built struct leaves out a member that has this many levels of built structs inside it.
const DEEPEST_STRUCT: u8 = 32;
/// A built struct leaves out the members after these. With padding between them, that is all that SPIR-V allows.
const MOST_MEMBERS: usize = 8000;
/// No built struct is larger.
const LARGEST_STRUCT: i64 = 1 << 31;

/// What a built struct has at an offset whose address is taken, but where nothing is known to lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    /// A byte, so that the address is that of a member.
    Filled,
    Padding,
}

/// A closed member of a row that is being laid out.
#[derive(Clone, Copy)]
struct ClosedField {
    offset: i64,
    member: Member,
    ty: Closed,
}

impl ClosedField {
    fn end(&self) -> i64 {
        self.offset.saturating_add_unsigned(self.ty.size)
    }
}

impl Table {
    /// A member may have grown over its neighbours since it was selected. This moves them into it.
    pub fn nest_overlaps(&mut self) {
        for holder in self.vars() {
            let Shape::Open(open @ Open { others: Some(_), .. }) = self.shape(holder) else { continue };
            if self.find(holder) != holder {
                continue;
            }
            let mut covered = Vec::new();
            let mut outer = None;
            for (offset, mut member) in self.members(open) {
                match outer {
                    Some((start, end, var)) if offset < end => {
                        self.set_member(holder, offset, None);
                        covered.push((var, offset - start, member));
                    }
                    _ if self.are_equal(member.var, holder) => {}
                    _ => outer = Some((offset, offset.saturating_add(self.extent(member.var)), member.var)),
                }
                // Closing forgets that a class was indexed, so the row must remember it.
                if let Shape::Open(Open { stride: stride @ 1.., .. }) = self.shape(member.var)
                    && outer.is_some_and(|(start, ..)| start == offset)
                {
                    member.stride = stride as u32;
                    self.set_member(holder, offset, Some(member));
                }
            }
            for (outer, offset, member) in covered {
                // A member that does not fit stays out of the type, and a pointer to it is cast.
                let _ = self.select(outer, offset, member);
            }
        }
    }

    /// Afterwards every class is closed, or has no member that is.
    pub fn close_rows(&mut self, gaps: Gaps) {
        self.nest_overlaps();
        let mut is_visited = SecondaryMap::<Var, bool>::with_capacity(self.count());
        let mut depths = SecondaryMap::<Var, u8>::new();
        // The flag tells whether the class's members have been visited. A member that contains its own holder is
        // still open when that holder is closed, and is left out.
        let mut pending = Vec::new();
        for start in self.vars() {
            pending.push((start, false));
            while let Some((var, is_ready)) = pending.pop() {
                let Shape::Open(open) = self.shape(var) else { continue };
                let root = self.find(var);
                if is_ready {
                    self.close(root, open, gaps, &mut depths);
                } else if !std::mem::replace(&mut is_visited[root], true) {
                    pending.push((root, true));
                    pending.extend(self.parts(Shape::Open(open)).into_iter().map(|member| (member, false)));
                }
            }
        }
    }

    fn close(&mut self, var: Var, open: Open, gaps: Gaps, depths: &mut SecondaryMap<Var, u8>) {
        let mut fields = Vec::new();
        let mut unbound = RowMembers::new();
        for (offset, member) in self.members(open) {
            match self.shape(member.var) {
                Shape::Closed(_) if depths[self.find(member.var)] >= DEEPEST_STRUCT => {}
                Shape::Closed(ty) if ty.size != 0 && ty.label != Label::Fallback => {
                    fields.push(ClosedField { offset, member, ty })
                }
                shape if shape.strength() == Strength::Unbound => unbound.push((offset, member)),
                _ => {}
            }
        }
        if fields.is_empty() && open.hint.is_none() {
            return;
        }
        if let Some(element) = self.common_element(var, open, &fields) {
            let depth = depths[self.find(element)];
            self.union(var, element);
            depths[self.find(var)] = depth;
        } else {
            let inner = fields.iter().map(|field| depths[self.find(field.member.var)]).max();
            let Some(closed) = self.lay_out(open, fields, if gaps == Gaps::Filled { &unbound } else { &[] }) else {
                return;
            };
            self.set_shape(var, Shape::Closed(closed));
            depths[var] = inner.unwrap_or(0) + 1;
        }
        for (offset, member) in unbound {
            let _ = self.select(var, offset, member);
        }
    }

    /// The type that a row is an array of: its largest member, if each other member is one too or is inside one.
    fn common_element(&mut self, holder: Var, open: Open, fields: &[ClosedField]) -> Option<Var> {
        let largest = *fields.iter().rev().max_by_key(|field| field.ty.size)?;
        let size = largest.ty.size as i64;
        if open.hint.is_some() || open.stride as i64 % size != 0 {
            return None;
        }
        for field in fields {
            let offset = field.offset.rem_euclid(size);
            let is_element = match (largest.ty.parts, field.ty.parts) {
                // An array's pointers have one pointee. If that is the row itself, they are the links of a list or a tree.
                (Parts::Pointee(ours), Parts::Pointee(theirs)) => {
                    let is_link = field.offset != 0 && self.are_equal(theirs, holder);
                    offset == 0 && field.ty.label == largest.ty.label && self.are_equal(ours, theirs) && !is_link
                }
                _ => self.has_part(largest.member.var, offset, field.member.var),
            };
            if !is_element {
                return None;
            }
        }
        Some(largest.member.var)
    }

    /// Whether a closed type has this very class at `offset`.
    fn has_part(&mut self, mut holder: Var, mut offset: i64, part: Var) -> bool {
        while offset != 0 || !self.are_equal(holder, part) {
            let Shape::Closed(closed) = self.shape(holder) else { return false };
            match closed.parts {
                Parts::Scalar | Parts::Pointee(_) => return false,
                _ if offset >= closed.size as i64 => return false,
                Parts::Lanes(element) | Parts::Elements(element) => {
                    holder = element;
                    offset %= self.extent(element).max(1);
                }
                Parts::Members(row) => {
                    let Some((start, member)) = self.row(row).range(..=offset).next_back() else { return false };
                    holder = member.var;
                    offset -= start;
                }
            }
        }
        true
    }

    /// A struct of the fields that are aligned and do not overlap. It is as large as the row's stride, if there is one.
    fn lay_out(&mut self, open: Open, mut fields: Vec<ClosedField>, unbound: &[(i64, Member)]) -> Option<Closed> {
        let limit = if open.stride == 0 { LARGEST_STRUCT } else { open.stride as i64 };
        let mut end = 0;
        fields.retain(|field| {
            let align = i64::from(field.ty.align);
            let fits = field.offset >= end && field.end() <= limit && field.offset % align == 0 && limit % align == 0;
            end = if fits { field.end() } else { end };
            fits
        });
        if fields.is_empty() && open.hint.is_none() {
            return None;
        }
        let align = fields.iter().map(|field| field.ty.align).max().unwrap_or(1);
        let hinted_size = open.hint.map_or(0, |hint| i64::from(hint.least_size)).clamp(1, limit);
        let last_address = unbound.iter().map(|&(offset, _)| offset).filter(|&offset| offset < limit).max();
        let used = end.max(hinted_size).max(last_address.map_or(0, |offset| offset + 1));
        let size = if open.stride == 0 { (used as u64).next_multiple_of(align.into()) } else { open.stride };
        let mut fields = self.gather_arrays(&fields, open.stride, size as i64);
        self.fill_gaps(&mut fields, unbound, size as i64);
        fields.truncate(MOST_MEMBERS);
        if fields.is_empty() {
            fields.push(self.fallback_byte(0));
        }
        let row = self.add_row(fields.iter().map(|field| (field.offset, Member::single(field.member.var))));
        let label = Label::Built(open.hint.map(|hint| hint.name));
        Some(Closed { label, size, align, parts: Parts::Members(row), is_raw: false })
    }

    /// An indexed field becomes an array, which runs on over fields of its own type up to the next of another.
    fn gather_arrays(&mut self, mut rest: &[ClosedField], holder_stride: u64, size: i64) -> Vec<ClosedField> {
        let mut gathered = Vec::with_capacity(rest.len());
        while let Some((&field, after)) = rest.split_first() {
            rest = after;
            let stride = u64::from(field.member.stride);
            if stride == 0 || holder_stride != 0 && stride % holder_stride == 0 {
                gathered.push(field);
                continue;
            }
            let element_size = field.ty.size as i64;
            while let Some((next, after)) = rest.split_first()
                && self.are_equal(next.member.var, field.member.var)
                && (next.offset - field.offset) % element_size == 0
            {
                rest = after;
            }
            let count = (rest.first().map_or(size, |next| next.offset) - field.offset) / element_size;
            let parts = Parts::Elements(field.member.var);
            let ty = Closed { label: Label::Built(None), size: (count * element_size) as u64, parts, ..field.ty };
            gathered.push(ClosedField { member: Member::single(self.add(Shape::Closed(ty))), ty, ..field });
        }
        gathered
    }

    fn fill_gaps(&mut self, fields: &mut Vec<ClosedField>, unbound: &[(i64, Member)], size: i64) {
        let known = fields.len();
        for &(offset, _) in unbound {
            let before = fields[..known].partition_point(|field| field.offset <= offset);
            if (0..size).contains(&offset) && (before == 0 || fields[before - 1].end() <= offset) {
                fields.push(self.fallback_byte(offset));
            }
        }
    }

    fn fallback_byte(&mut self, offset: i64) -> ClosedField {
        let ty = Closed { label: Label::Fallback, size: 1, align: 1, parts: Parts::Scalar, is_raw: false };
        ClosedField { offset, member: Member::single(self.add(Shape::Closed(ty))), ty }
    }
}

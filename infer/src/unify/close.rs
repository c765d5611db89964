//! Closes the open rows once every constraint is in, from the innermost outward.
//!
//! | Row | For code | For a report |
//! |---|---|---|
//! | `{ 0: float \| ... }` | `float` | `float` |
//! | `{ 0: float, 8: float \| ... }` | `float`, as an array's element | a struct of two members, since nothing shows one at 4 |
//! | `{ 0: float, 4: i32 \| ... }`, stride 16 | `{ float, i32 }`, of 16 bytes | the same |

use cranelift_entity::SecondaryMap;

use super::table::RowMembers;
use super::{Closed, Evidence, Label, Member, Open, Parts, Shape, Strength, Table, Var};

/// A built struct leaves out a member that has this many levels of built structs inside it.
const DEEPEST_STRUCT: u8 = 32;
/// A built struct leaves out the members after these. With padding between them, that is all that SPIR-V allows.
const MOST_MEMBERS: usize = 8000;
/// No built struct is larger.
const LARGEST_STRUCT: i64 = 1 << 31;

/// What the closed types are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    /// Typed pointers. A struct has a byte at each offset whose address is taken, so that the address is a member's.
    Pointers,
    /// The storage types of objects.
    Storage,
    /// A report, which claims no more than the rows do.
    Report {
        /// Whether a struct would have had a hint, so that numbers of one type with none are an array's elements.
        has_hints: bool,
    },
}

impl Closing {
    fn is_for_code(self) -> bool {
        !matches!(self, Self::Report { .. })
    }
}

/// A closed member of a row that is being laid out.
#[derive(Clone, Copy)]
struct ClosedField {
    offset: i64,
    member: Member,
    ty: Closed,
}

impl Table {
    /// Closing forgets that a class was indexed or accessed, so the rows that hold it must remember that.
    fn note_uses(&mut self, roots: &[Var]) {
        for &holder in roots {
            let Shape::Open(open) = self.shape(holder) else { continue };
            if !Shape::Open(open).is_composite() {
                continue;
            }
            debug_assert!(self.has_disjoint_members(holder), "a row's members never overlap");
            for (offset, member) in self.members(open) {
                let indexed = self.with_inner_stride(member);
                let noted = self.with_inner_evidence(indexed);
                if noted != member {
                    self.set_member(holder, offset, Some(noted));
                }
            }
        }
    }

    /// Afterwards every class is closed, or has no member that is.
    pub fn close_rows(&mut self, closing: Closing) {
        let roots = self.roots();
        self.note_uses(&roots);
        self.freeze();
        let mut is_visited = SecondaryMap::<Var, bool>::with_capacity(self.count());
        let mut depths = SecondaryMap::<Var, u8>::new();
        // The flag tells whether the class's members have been visited. A member that contains its own holder is
        // still open when that holder is closed, and is left out.
        let mut pending = Vec::new();
        for start in roots {
            pending.push((start, false));
            while let Some((var, is_ready)) = pending.pop() {
                let Shape::Open(open) = self.shape(var) else { continue };
                let root = self.find(var);
                if is_ready {
                    self.close(root, open, closing, &mut depths);
                } else if !std::mem::replace(&mut is_visited[root], true) {
                    pending.push((root, true));
                    pending.extend(self.parts(Shape::Open(open)).into_iter().map(|member| (member, false)));
                }
            }
        }
    }

    fn close(&mut self, var: Var, mut open: Open, closing: Closing, depths: &mut SecondaryMap<Var, u8>) {
        if closing.is_for_code() && open.hint.is_none() {
            open.size = 0;
        }
        let mut fields = Vec::new();
        let mut unbound = RowMembers::new();
        for (offset, member) in self.members(open) {
            match self.shape(member.var) {
                // A member that no code uses might need a capability, or bring in the types that it points to.
                shape if closing.is_for_code() && is_only_listed(member) && !is_word(shape) => {}
                Shape::Closed(_) if depths[self.find(member.var)] >= DEEPEST_STRUCT => self.caps.members += 1,
                Shape::Closed(ty) if ty.size != 0 && ty.label != Label::Fallback => {
                    fields.push(ClosedField { offset, member, ty })
                }
                shape if shape.strength() == Strength::Unbound && !is_only_listed(member) => {
                    unbound.push((offset, member));
                }
                _ => {}
            }
        }
        if fields.is_empty() && open.hint.is_none() {
            return;
        }
        if let Some(element) = self.common_element(var, open, &fields, closing) {
            let depth = depths[self.find(element)];
            self.union(var, element);
            depths[self.find(var)] = depth;
        } else {
            let inner = fields.iter().map(|field| depths[self.find(field.member.var)]).max();
            let addresses = if closing == Closing::Storage { &[][..] } else { &unbound };
            let Some(closed) = self.lay_out(open, fields, addresses, closing) else { return };
            self.set_shape(var, Shape::Closed(closed));
            depths[var] = inner.unwrap_or(0) + 1;
        }
        for (offset, member) in unbound {
            let _ = self.select(var, offset, Member::single(member.var));
        }
    }

    /// The type that a row is an array of: its largest member, if each other member is one too or is inside one.
    fn common_element(&mut self, holder: Var, open: Open, fields: &[ClosedField], closing: Closing) -> Option<Var> {
        let largest = *fields.iter().rev().max_by_key(|field| field.ty.size)?;
        let size = largest.ty.size as i64;
        if open.hint.is_some() || i64::from(open.stride) % size != 0 || open.size != 0 && i64::from(open.size) != size {
            return None;
        }
        if let Closing::Report { has_hints } = closing {
            let is_only_first = matches!(fields, [only] if only.offset == 0);
            let is_struct = matches!(largest.ty.parts, Parts::Members(_)) && largest.offset == 0 && largest.ty.size > 8;
            let is_before_start = fields.iter().all(|field| field.offset <= 0);
            let has_names = fields.iter().any(|field| field.member.name.is_some());
            let is_bytes = size == 1 && !has_names;
            let has_hints = has_hints || open.first.is_some_and(|first| first.evidence.is_listed());
            if !(is_only_first || is_before_start || is_bytes || (is_struct || has_hints) && !has_names) {
                return None;
            }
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
                    offset %= self.element_size(element);
                }
                Parts::Members(row) => {
                    let Some((start, member)) = self.row(row).up_to(offset) else { return false };
                    holder = member.var;
                    offset -= start;
                }
            }
        }
        true
    }

    /// A struct of the fields that do not overlap. It is as large as the row's size or stride, if there is one.
    fn lay_out(
        &mut self,
        open: Open,
        mut fields: Vec<ClosedField>,
        unbound: &[(i64, Member)],
        closing: Closing,
    ) -> Option<Closed> {
        let limit = if open.stride == 0 { LARGEST_STRUCT } else { open.stride.into() };
        let is_aligned =
            |field: &ClosedField| [field.offset, limit].iter().all(|it| it % i64::from(field.ty.align) == 0);
        let mut end = 0;
        let mut padded_end = 0;
        fields.retain(|field| {
            let field_end = field.offset.saturating_add_unsigned(field.ty.size);
            let fits = field.offset >= end && field_end <= limit && (is_aligned(field) || !closing.is_for_code());
            if fits {
                end = field_end - i64::from(field.ty.padding);
                padded_end = padded_end.max(field_end);
            }
            fits
        });
        if fields.is_empty() && open.hint.is_none() {
            return None;
        }
        let is_exact = open.size != 0 && open.hint.is_none();
        let divides = |align: &u32| !is_exact || open.size.is_multiple_of(*align);
        let largest_align = fields.iter().map(|field| field.ty.align).max().filter(divides);
        let align = largest_align.filter(|_| fields.iter().all(is_aligned)).unwrap_or(1);
        let last_address = unbound.iter().map(|&(offset, _)| offset).filter(|&offset| offset < limit).max();
        let used = end.max(i64::from(open.size).clamp(1, limit)).max(last_address.map_or(0, |offset| offset + 1));
        let size = match open.stride {
            0 => (used.max(padded_end) as u64).next_multiple_of(align.into()),
            stride => stride.into(),
        };
        let mut fields = self.gather_arrays(&fields, open.stride, used.max(open.stride.into()), closing);
        self.fill_gaps(&mut fields, unbound, size as i64);
        self.caps.members += fields.len().saturating_sub(MOST_MEMBERS);
        fields.truncate(MOST_MEMBERS);
        if fields.is_empty() && closing.is_for_code() {
            fields.push(self.fallback_byte(0, Member::single(Var::from_u32(0))));
        }
        if let [only] = fields[..]
            && open.hint.is_none()
            && matches!(only.ty, Closed { parts: Parts::Elements(_), size: whole, .. } if whole == size)
            && !closing.is_for_code()
        {
            return Some(only.ty);
        }
        let row =
            self.add_row(fields.iter().map(|field| (field.offset, Member { stride: 0, ..field.member })).collect());
        let label = Label::Built(open.hint.map(|hint| hint.name));
        let padding = if closing.is_for_code() { 0 } else { u8::try_from(size - used as u64).unwrap_or(0) };
        Some(Closed {
            padding,
            is_raw: open.is_union,
            is_exact: open.size != 0,
            ..Closed::new(label, size, align, Parts::Members(row))
        })
    }

    /// An indexed field becomes an array, which runs on over fields of its own type up to the next of another.
    fn gather_arrays(
        &mut self,
        mut rest: &[ClosedField],
        holder_stride: u32,
        size: i64,
        closing: Closing,
    ) -> Vec<ClosedField> {
        let mut gathered = Vec::with_capacity(rest.len());
        while let Some((&field, after)) = rest.split_first() {
            rest = after;
            let stride = field.member.stride;
            let skips_bytes = !closing.is_for_code() && u64::from(stride) != field.ty.size;
            if stride == 0 || skips_bytes || holder_stride != 0 && stride % holder_stride == 0 {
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
            let room = rest.first().map_or(size, |next| next.offset) - field.offset;
            let count = (room / element_size).max(1);
            let parts = Parts::Elements(field.member.var);
            let ty = Closed {
                label: Label::Built(None),
                size: (count * element_size) as u64,
                padding: 0,
                parts,
                ..field.ty
            };
            gathered.push(ClosedField {
                member: Member { var: self.add(Shape::Closed(ty)), ..field.member },
                ty,
                ..field
            });
        }
        gathered
    }

    fn fill_gaps(&mut self, fields: &mut Vec<ClosedField>, unbound: &[(i64, Member)], size: i64) {
        let known = fields.len();
        for &(offset, member) in unbound {
            let before = fields[..known].partition_point(|field| field.offset <= offset).checked_sub(1);
            let is_free = before.is_none_or(|it| fields[it].offset + fields[it].ty.size as i64 <= offset);
            if (0..size).contains(&offset) && is_free {
                fields.push(self.fallback_byte(offset, member));
            }
        }
    }

    fn fallback_byte(&mut self, offset: i64, unknown: Member) -> ClosedField {
        let ty = Closed::new(Label::Fallback, 1, 1, Parts::Scalar);
        let member = Member { name: unknown.name, ..Member::new(self.add(Shape::Closed(ty)), Evidence::GUESSED) };
        ClosedField { offset, member, ty }
    }
}

fn is_only_listed(member: Member) -> bool {
    member.evidence.is_listed() && !member.evidence.has_any(Evidence::USED)
}

fn is_word(shape: Shape) -> bool {
    matches!(shape, Shape::Closed(Closed { size: 4, parts: Parts::Scalar, .. }))
}

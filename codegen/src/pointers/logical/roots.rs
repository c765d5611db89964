//! Reads a pointer's tag and offset from the value that encodes its root, and makes one root's encoding from another's.
//!
//! The solver knows each root's offset as a congruence, `constant + stride × count`, so only the *count* is computed at
//! run time. If a root is at `8 + 16 × count`, then a pointer 36 bytes past it is at `44 + 16 × count`. To pass that
//! into a root whose offsets are `0 + 4 × count`, the new count is `11 + 4 × count`.

use spv_infer_core::regions::{Congruence, Form, ObjectId, Region, RootId};
use spv_infer_core::storage::{Encoding, Plan, Planner};
use spv_infer_ir::*;

use super::indices::{RootOffset, divide_exactly};
use super::packing::HighWord;
use super::state::{Lowerer, RootValue, encoded_type};
use super::{packing, tags};

/// The value of `Encoding::Parts` is a count, a tag, or a vector of both in these lanes.
const COUNT_LANE: u32 = 0;
const TAG_LANE: u32 = 1;

/// The value that encodes a null pointer, or one that points nowhere, if the encoding has a value.
fn null(b: &mut Builder, encoding: Encoding) -> Option<Value> {
    encoded_type(&mut b.types, encoding).map(|ty| b.zero(ty))
}

impl<'a> Lowerer<'a> {
    pub fn region(&self, form: &Form) -> &'a Region {
        self.context.solution.regions.region(form)
    }

    pub fn root_value(&self, b: &mut Builder, form: &Form) -> RootValue {
        match form.base.as_inst() {
            Some(id) => self.roots[id],
            // The only constant operand that is not an object's address is null.
            None if self.region(form).may_be_number() => {
                RootValue::Encoded(Encoding::Packed, null(b, Encoding::Packed).expect("a packed pointer has a value"))
            }
            None => RootValue::Constant,
        }
    }

    /// The tag of the object that a pointer is in.
    pub fn tag(&self, b: &mut Builder, form: &Form) -> Value {
        let numbering = &self.context.objects.tags;
        let only_tag = self.region(form).objects().next().map_or(0, |object| numbering.of(object));
        match self.root_value(b, form) {
            RootValue::Encoded(Encoding::Packed, packed) => numbering.format.tag(b, packed),
            RootValue::Encoded(Encoding::Parts { has_tag: true, has_count: true }, parts) => b.extract(parts, TAG_LANE),
            RootValue::Encoded(Encoding::Parts { has_tag: true, has_count: false }, tag) => tag,
            RootValue::BindingIndex(index) => tags::with_binding_index(b, only_tag, index),
            _ => b.u32(only_tag),
        }
    }

    /// How many of `start`'s strides the root is past `start`'s constant. `start` is the root's offset in one of its
    /// objects, or what holds in all of them.
    pub fn count(&self, b: &mut Builder, form: &Form, start: Congruence) -> Value {
        match self.root_value(b, form) {
            _ if start.is_exact() => b.u32(0),
            RootValue::Encoded(Encoding::Packed, packed) => {
                let offset = self.context.objects.tags.format.offset(b, packed);
                divide_exactly(b, offset, start.constant, start.stride)
            }
            RootValue::Encoded(Encoding::Parts { has_tag, has_count: true }, parts) => {
                // The encoded count is in the stride that all the objects have in common, which divides each one's.
                let common = self.region(form).offset();
                debug_assert!(start.stride.is_multiple_of(common.stride) && common.contains(start.constant));
                let count = if has_tag { b.extract(parts, COUNT_LANE) } else { parts };
                let origin = (start.constant - common.constant) / common.stride as i64;
                divide_exactly(b, count, origin, start.stride / common.stride)
            }
            _ => b.u32(0),
        }
    }

    /// `(the pointer's offset in bytes - origin) / unit`, which must leave no remainder.
    pub fn offset_from(&mut self, b: &mut Builder, form: &Form, origin: i64, unit: i64) -> Value {
        let start = self.region(form).offset();
        let count = self.count(b, form, start);
        let root = RootOffset { constant: start.constant.wrapping_sub(origin), stride: start.stride, count };
        self.scaled_offset(b, form, root, unit)
    }

    /// The bits that the program sees of a pointer.
    pub fn address(&mut self, b: &mut Builder, form: &Form) -> Value {
        let own_bits = self.pack(b, form);
        self.address_from(b, self.region(form), own_bits)
    }

    /// The pointer's own bits.
    pub fn pack(&mut self, b: &mut Builder, form: &Form) -> Value {
        let RootValue::Encoded(Encoding::Packed, root) = self.root_value(b, form) else {
            let tag = self.tag(b, form);
            let offset = self.offset_from(b, form, 0, 1);
            return self.context.objects.tags.format.pack(b, tag, offset);
        };
        if form.is_root() {
            return root;
        }
        // An offset in an object never reaches the tag, but a number that is kept in a pointer uses all its bits.
        let region = self.region(form);
        let is_number = region.may_be_number() && (form.may_wrap || region.may_be_from_integer());
        let high_word = if is_number && b.types.is_vector(b.ty(root)) { HighWord::MayChange } else { HighWord::Fixed };
        let is_long =
            i32::try_from(form.constant).is_err() || form.terms.iter().any(|term| b.ty(term.index) == TypeId::I64);
        let bytes = if high_word == HighWord::MayChange && is_long {
            self.long_offset(b, form)
        } else {
            let at_zero = RootOffset { constant: 0, stride: 0, count: b.u32(0) };
            self.scaled_offset(b, form, at_zero, 1)
        };
        packing::add(b, root, bytes, high_word)
    }

    /// The value that encodes a pointer as it flows into `root`, if that needs one. The code is straight-line.
    pub fn encode(&mut self, b: &mut Builder, form: &Form, root: RootId) -> Option<Value> {
        let solution = &self.context.solution;
        let encoding = solution.encoding(root);
        let region = self.region(form);
        let wanted = &solution.regions.regions[root];
        // A count means the same in both roots only if their congruences are the same.
        if let RootValue::Encoded(own, value) = self.root_value(b, form)
            && own == encoding
            && form.is_root()
            && (own == Encoding::Packed || region.offset() == wanted.offset())
        {
            return Some(value);
        }
        match encoding {
            Encoding::Packed => Some(self.pack(b, form)),
            _ if region.targets.is_empty() => null(b, encoding),
            Encoding::Typed { space: Space::FUNCTION, .. } => Some(form.base),
            Encoding::Typed { pointee, .. } => Some(self.element_pointer(b, form, pointee)),
            Encoding::Parts { has_tag, has_count } => {
                let Congruence { constant, stride } = wanted.offset();
                let count = has_count.then(|| self.offset_from(b, form, constant, stride as i64));
                match (count, has_tag.then(|| self.tag(b, form))) {
                    (Some(count), Some(tag)) => Some(b.pair(count, tag)),
                    (count, tag) => count.or(tag),
                }
            }
        }
    }

    /// A typed pointer to an array's element, for variable pointers.
    fn element_pointer(&mut self, b: &mut Builder, form: &Form, element: TypeId) -> Value {
        let (object, start) = self.region(form).targets[0];
        let candidate = self.candidate(b, form, object, start);
        let (offset, _) = self.context.solution.byte_offset(form, candidate.start, 1, candidate.memory);
        let plan = Planner { types: &b.types, storage: candidate.ty, is_relative: true }.plan(&offset, element);
        let Some(Plan::Whole { steps, .. }) = plan else {
            unreachable!("the solver found the pointer to be at an element")
        };
        let count = self.count(b, form, candidate.start);
        let mut terms = self.terms(b, form, count);
        self.chain_start(b, form, &candidate).follow(b, &steps, &mut terms, element)
    }

    fn only_object(&self, form: &Form) -> Option<ObjectId> {
        self.context.solution.only_target(self.region(form)).map(|(object, _)| object)
    }

    /// What two pointers into one object are compared in. That is elements, unless it would take a division to count them.
    fn common_unit(&self, b: &mut Builder, left: &Form, right: &Form) -> Congruence {
        let [left_offsets, right_offsets] = [left, right].map(|form| self.region(form).offset().plus(form.shift()));
        let common = left_offsets.join(right_offsets);
        let is_packed = |form| matches!(self.root_value(b, form), RootValue::Encoded(Encoding::Packed, _));
        if common.is_exact() || [left, right].into_iter().any(is_packed) { Congruence::ANY } else { common }
    }

    pub fn compare(&mut self, b: &mut Builder, predicate: IntPredicate, left: &Form, right: &Form) -> Value {
        if self.only_object(left).is_some_and(|object| self.only_object(right) == Some(object)) {
            let Congruence { constant, stride } = self.common_unit(b, left, right);
            // The bias of a packed pointer puts one to just before the object below it, and one past 2 GiB above it.
            let is_order = !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
            let bias = if is_order { (packing::PointerFormat::WIDE.bias() as u64).div_ceil(stride) } else { 0 };
            let [left, right] = [left, right].map(|form| {
                let elements = self.offset_from(b, form, constant, stride as i64);
                b.binary_imm(BinOp::Add, elements, bias as i64)
            });
            return b.icmp(predicate.with_sign(false), left, right);
        }
        let [left, right] = [left, right].map(|form| self.address(b, form));
        packing::compare(b, predicate, left, right)
    }
}

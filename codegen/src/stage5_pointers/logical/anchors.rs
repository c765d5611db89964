//! Reads a pointer's tag and offset from what carries its root, and makes one root's encoding from another's.

use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Congruence, Form, Region, RootId};
use spv_infer_core::solve::storage::{Encoding, Plan, Planner};

use super::bodies::Lowerer;
use super::indices::divide_exactly;
use super::objects::ELEMENT_SHIFT;
use super::{carried_type, packing};

/// What stands for a root in one function.
#[derive(Clone, Copy, Default)]
pub enum Anchor {
    /// Its region says all.
    #[default]
    Known,
    Carried(Encoding, Value),
    /// One of an array of bindings, by its index.
    Element(Value),
}

impl<'a> Lowerer<'a> {
    pub fn region(&self, form: &Form) -> &'a Region {
        self.context.solution.regions.region(form)
    }

    pub fn anchor(&self, b: &mut Builder, form: &Form) -> Anchor {
        match form.base.as_inst() {
            Some(id) => self.anchors[id],
            None if self.region(form).may_be_number() => {
                Anchor::Carried(Encoding::Packed, self.nothing(b, Encoding::Packed).expect("packed pointers travel"))
            }
            None => Anchor::Known,
        }
    }

    fn nothing(&self, b: &mut Builder, encoding: Encoding) -> Option<Value> {
        carried_type(&mut b.types, encoding).map(|ty| b.zero(ty))
    }

    pub fn tag(&self, b: &mut Builder, form: &Form) -> Value {
        let only = self.region(form).objects().next().map_or(0, |object| self.context.objects.variables[object].tag);
        match self.anchor(b, form) {
            Anchor::Carried(Encoding::Packed, packed) => self.context.objects.format.tag(b, packed),
            Anchor::Carried(Encoding::Parts { has_tag: true, has_count }, parts) => {
                if has_count {
                    b.extract(parts, 1)
                } else {
                    parts
                }
            }
            Anchor::Element(index) => {
                let high = b.binary_imm(BinOp::Shl, index, ELEMENT_SHIFT.into());
                b.binary_imm(BinOp::Or, high, only.into())
            }
            _ => b.u32(only),
        }
    }

    /// How many of `start`'s strides the root is past its constant. `start` is the root's, in one object or in all.
    pub fn count(&self, b: &mut Builder, form: &Form, start: Congruence) -> Value {
        let (past, unit) = match self.anchor(b, form) {
            _ if start.stride == 0 => return b.u32(0),
            Anchor::Carried(Encoding::Packed, packed) => {
                let offset = self.context.objects.format.offset(b, packed);
                (b.binary_imm(BinOp::Sub, offset, start.constant), 1)
            }
            Anchor::Carried(Encoding::Parts { has_tag, has_count: true }, parts) => {
                let (count, common) = (if has_tag { b.extract(parts, 0) } else { parts }, self.region(form).offset());
                (
                    b.binary_imm(BinOp::Sub, count, (start.constant - common.constant) / common.stride as i64),
                    common.stride,
                )
            }
            _ => return b.u32(0),
        };
        divide_exactly(b, past, start.stride / unit)
    }

    /// `(the byte offset - from) / unit`.
    fn offset(&mut self, b: &mut Builder, form: &Form, from: i64, unit: i64) -> Value {
        let start = self.region(form).offset();
        let count = self.count(b, form, start);
        self.scaled_offset(b, form, (start.constant.wrapping_sub(from), start.stride, count), unit)
    }

    pub fn pack(&mut self, b: &mut Builder, form: &Form) -> Value {
        let Anchor::Carried(Encoding::Packed, packed) = self.anchor(b, form) else {
            let (tag, offset) = (self.tag(b, form), self.offset(b, form, 0, 1));
            return self.context.objects.format.pack(b, tag, offset);
        };
        if form.is_root() {
            return packed;
        }
        // A number that is kept in a pointer uses all its bits.
        let region = self.region(form);
        let carries = region.may_be_number()
            && (form.may_wrap || region.may_be_from_integer())
            && b.types.is_vector(b.ty(packed));
        let is_long =
            i32::try_from(form.constant).is_err() || form.terms.iter().any(|term| b.ty(term.index) == TypeId::I64);
        let bytes = if carries && is_long {
            form.terms.iter().fold(b.int(TypeId::I64, form.constant), |sum, term| {
                let index = b.resize(self.current(term.index), TypeId::I64, true);
                let scaled = b.binary_imm(BinOp::Mul, index, term.stride);
                b.binary(BinOp::Add, sum, scaled)
            })
        } else {
            let zero = b.u32(0);
            self.scaled_offset(b, form, (0, 0, zero), 1)
        };
        packing::add(b, packed, bytes, carries)
    }

    /// What carries a pointer into `root`, if anything must. The code is straight-line.
    pub fn carry(&mut self, b: &mut Builder, form: &Form, root: RootId) -> Option<Value> {
        let (encoding, region) = (self.context.solution.encoding(root), self.region(form));
        match (encoding, self.anchor(b, form)) {
            (_, Anchor::Carried(own, value))
                if own == encoding
                    && form.is_root()
                    && (own == Encoding::Packed
                        || region.offset() == self.context.solution.regions.regions[root].offset()) =>
            {
                Some(value)
            }
            (Encoding::Packed, _) => Some(self.pack(b, form)),
            _ if region.targets.is_empty() => self.nothing(b, encoding),
            (Encoding::Typed { space: Space::FUNCTION, .. }, _) => Some(form.base),
            (Encoding::Typed { pointee, .. }, _) => Some(self.element_pointer(b, form, pointee)),
            (Encoding::Parts { has_tag, has_count }, _) => {
                let common = self.context.solution.regions.regions[root].offset();
                let count = has_count.then(|| self.offset(b, form, common.constant, common.stride as i64));
                match (count, has_tag.then(|| self.tag(b, form))) {
                    (Some(count), Some(tag)) => Some(packing::pair(b, count, tag)),
                    (count, tag) => count.or(tag),
                }
            }
        }
    }

    /// A typed pointer to an array's element, for variable pointers.
    fn element_pointer(&mut self, b: &mut Builder, form: &Form, element: TypeId) -> Value {
        let (object, start) = self.region(form).targets[0];
        let target = self.target(b, form, object, start);
        let (place, _) = self.context.solution.byte_offset(form, target.start, 1, target.memory);
        let plan = Planner { types: &b.types, storage: target.ty, is_relative: true }.plan(&place, element);
        let Some(Plan::Whole { steps, .. }) = plan else {
            unreachable!("the solver found the pointer to be at an element")
        };
        let count = self.count(b, form, target.start);
        let mut terms = self.terms(b, form, count);
        self.base(b, form, &target).follow(b, &steps, &mut terms, element)
    }

    pub fn compare(&mut self, b: &mut Builder, predicate: IntPredicate, forms: [&Form; 2]) -> Value {
        let only = |form| {
            Some(self.region(form))
                .filter(|region| !region.may_be_number() && region.targets.len() == 1)
                .map(|region| region.targets[0].0)
        };
        if only(forms[0]).is_some_and(|object| !self.context.solution.is_binding_array[object])
            && only(forms[0]) == only(forms[1])
        {
            let [left, right] = forms.map(|form| self.offset(b, form, 0, 1));
            return b.icmp(predicate.with_sign(true), left, right);
        }
        let [left, right] = forms.map(|form| self.pack(b, form));
        packing::compare(b, predicate, left, right)
    }
}

//! Lowers what goes through a pointer: once for each object that it may be in, under a switch on its tag.

use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Congruence, Form, Object, ObjectId};
use spv_infer_core::solve::storage::{Encoding, MemoryKind, Plan, Planner, Realigned, is_unbounded};

use super::anchors::Anchor;
use super::bodies::Lowerer;
use super::indices::{divide_exactly, sum};
use super::objects::ELEMENT_SHIFT;
use super::pieces::Base;
use crate::support::native;

/// One object that a pointer may be in, as the pointer sees it.
pub struct Target {
    object: ObjectId,
    pub ty: TypeId,
    pub start: Congruence,
    pub memory: MemoryKind,
    /// The pointer's own typed value, if it has one.
    typed: Option<Value>,
}

impl Lowerer<'_> {
    pub fn target(&self, b: &mut Builder, form: &Form, object: ObjectId, start: Congruence) -> Target {
        let memory = self.context.solution.storage[object].memory;
        let Anchor::Carried(Encoding::Typed { space, pointee }, pointer) = self.anchor(b, form) else {
            return Target { object, ty: self.context.objects.variables[object].ty, start, memory, typed: None };
        };
        let ty = if space == Space::FUNCTION { pointee } else { b.types.array(pointee, 0) };
        Target { object, ty, start: Congruence::default(), memory, typed: Some(pointer) }
    }

    fn targets(
        &self,
        b: &mut Builder,
        form: &Form,
        wanted: impl Fn(&Builder, &Target) -> bool,
    ) -> smallvec::SmallVec<[Target; 1]> {
        let count =
            if matches!(self.anchor(b, form), Anchor::Carried(Encoding::Typed { .. }, _)) { 1 } else { usize::MAX };
        let target = |&(object, start): &(ObjectId, Congruence)| {
            Some(self.target(b, form, object, start)).filter(|target| wanted(b, target))
        };
        self.region(form).targets.iter().take(count).filter_map(target).collect()
    }

    pub fn base(&self, b: &mut Builder, form: &Form, target: &Target) -> Base {
        let (objects, space) = (&self.context.objects, target.memory.space());
        let (variable, mut element) = (objects.variables[target.object], None);
        let pointer = match (target.typed, variable.global, self.context.solution.regions.objects[target.object]) {
            (Some(pointer), ..) => pointer,
            (_, Some(global), _) => {
                let mut held = variable.ty;
                if let Some(count) = b.globals[global].bindings {
                    held = b.types.array(held, count.into());
                    element = Some(if let Anchor::Element(index) = self.anchor(b, form) {
                        index
                    } else {
                        let tag = self.tag(b, form);
                        b.binary_imm(BinOp::LShr, tag, ELEMENT_SHIFT.into())
                    });
                }
                let ty = b.types.typed_ptr(space, held);
                b.constant(ty, Const::Global(global))
            }
            (_, _, Object::Variable((_, alloca))) => alloca.into(),
            _ => unreachable!("an object with memory has a variable"),
        };
        let (is_relative, decoration) =
            (target.typed.is_some() && space != Space::FUNCTION, objects.non_uniform[target.object].clone());
        Base {
            pointer,
            element,
            is_relative,
            memory: target.memory,
            chain_flags: Flags::IN_BOUNDS.when(!form.may_wrap),
            decoration,
        }
    }

    /// Builds `arm` for each of `objects`, and with `has_other` for any other tag, by position. It gives a `ty`.
    fn dispatch(
        &mut self,
        b: &mut Builder,
        (form, ty): (&Form, TypeId),
        objects: &[ObjectId],
        has_other: bool,
        mut arm: impl FnMut(&mut Self, &mut Builder, usize) -> Result<Value>,
    ) -> Result<Value> {
        let arms = objects.len() + usize::from(has_other);
        match arms {
            // Only a program with undefined behaviour gets here.
            0 => return Ok(b.undef(ty)),
            1 => return arm(self, b, 0),
            _ => {}
        }
        let mut tag = self.tag(b, form);
        if objects.iter().any(|&object| self.context.solution.is_binding_array[object]) {
            tag = b.binary_imm(BinOp::And, tag, (1 << ELEMENT_SHIFT) - 1);
        }
        let blocks: Vec<BlockId> = (0..arms).map(|_| b.new_block()).collect();
        let case = |(&object, &block)| (b.u32(self.context.objects.variables[object].tag), block);
        let cases: Vec<_> = objects.iter().zip(&blocks[..arms - 1]).map(case).collect();
        if let [(only, block)] = cases[..] {
            let is_first = b.icmp(IntPredicate::Eq, tag, only);
            b.branch(is_first, block, blocks[1]);
        } else {
            b.switch(tag, blocks[arms - 1], &cases);
        }
        let results = b.join_arms(&blocks, |b, index| {
            Ok(Some(arm(self, b, index)?).into_iter().filter(|_| ty != TypeId::VOID).collect())
        });
        results.map(|results: Vec<Value>| results.first().copied().unwrap_or_else(|| b.undef(ty)))
    }

    /// A load, a store or an atomic. `inst` has its values packed.
    pub fn access(&mut self, b: &mut Builder, id: InstId, inst: &Inst) -> Result<Value> {
        let (form, solution) = (self.form(b, inst.args[0]), &self.context.solution);
        let (writes, region) = (inst.args.len() > 1, self.region(&form));
        let ty = if inst.ty == TypeId::VOID { b.ty(inst.args[1]) } else { inst.ty };
        let align = inst.access_align(&b.types, ty);
        let has_address = region.may_be_foreign() && self.context.has_device_addresses;
        if !has_address && (region.may_be_from_host() || region.may_be_from_integer() && region.targets.is_empty()) {
            let refusal =
                b.refuse(id, "this pointer comes from the host, as a number or in a buffer, so it is a device address");
            return Err(refusal
                .help("pass an index in its place, or add --feature physical-storage-buffer (64-bit modules only)"));
        }
        let (mut planned, mut objects) = (smallvec::SmallVec::<[_; 1]>::new(), smallvec::SmallVec::<[_; 4]>::new());
        for target in
            self.targets(b, &form, |_, target| target.memory.holds_data() && (!writes || target.memory.is_writable()))
        {
            let (place, realigned) = solution.byte_offset(&form, target.start, align, target.memory);
            let is_relative = target.typed.is_some() && target.memory != MemoryKind::Function;
            match (Planner { types: &b.types, storage: target.ty, is_relative }).plan(&place, ty) {
                None => return Err(b.refuse(id, "this access does not fit its object")),
                Some(Plan::Outside) => {}
                Some(plan) => {
                    objects.push(target.object);
                    planned.push((target, plan, realigned));
                }
            }
        }
        let flags = Flags(inst.flags.0 & (Flags::VOLATILE | Flags::NON_TEMPORAL).0);
        self.dispatch(b, (&form, inst.ty), &objects, has_address, |this, b, index| {
            let Some((target, plan, realigned)) = planned.get(index) else {
                let address = this.pack(b, &form);
                return b.with_flags(flags, |b| super::device::access(b, id, inst, address, align));
            };
            let count = this.count(b, &form, target.start);
            let (mut terms, base) = (this.terms(b, &form, count), this.base(b, &form, target));
            if let Some(Realigned { bytes, align }) = realigned {
                let bytes = sum(b, bytes, &terms);
                terms.push(divide_exactly(b, bytes, (*align).into()));
            }
            let bytes = b.types.store_size(ty);
            b.with_flags(flags, |b| match inst.op {
                Op::Load { .. } => Ok(base.load(b, plan, &terms, ty, bytes)),
                Op::Store { .. } => {
                    base.store(b, plan, &terms, inst.args[1], bytes);
                    Ok(inst.args[1])
                }
                _ => base
                    .atomic(b, plan, &terms, inst, ty)
                    .ok_or_else(|| b.refuse(id, "an atomic access must be aligned to its size")),
            })
        })
    }

    /// Emits a native instruction, with each of `handles` loaded from its binding just before.
    pub fn use_handles(
        &mut self,
        b: &mut Builder,
        id: InstId,
        args: &mut Args,
        handles: &[(usize, TypeId)],
    ) -> Result<Value> {
        let Some((&(position, handle), rest)) = handles.split_first() else {
            return Ok(b.emit_like(id, b.body[id].ty, args));
        };
        let form = self.form(b, b.body[id].args[position]);
        let targets = self.targets(b, &form, |_, target| target.memory == MemoryKind::Handle && target.ty == handle);
        if targets.is_empty() && !self.region(&form).targets.is_empty() {
            return Err(b.refuse(id, "an image or a sampler is used as another type than its own"));
        }
        let objects: Vec<ObjectId> = targets.iter().map(|target| target.object).collect();
        self.dispatch(b, (&form, b.body[id].ty), &objects, false, |this, b, index| {
            let pointer = this.base(b, &form, &targets[index]).follow(b, &[], &mut Args::new(), handle);
            args[position] = b.load(handle, pointer, 0);
            this.use_handles(b, id, args, rest)
        })
    }

    pub fn buffer_size(&mut self, b: &mut Builder, pointer: Value) -> Result<Value> {
        let form = self.form(b, pointer);
        let targets = self.targets(b, &form, |_, target| matches!(target.memory, MemoryKind::Buffer(_)));
        let objects: Vec<ObjectId> = targets.iter().map(|target| target.object).collect();
        self.dispatch(b, (&form, TypeId::I32), &objects, false, |this, b, index| {
            let ty = targets[index].ty;
            if !is_unbounded(&b.types, ty) {
                return Ok(b.module.u32(b.module.types.size(ty) as u32));
            }
            let position = b.types.member_count(ty) - 1;
            let array = b.types.member(ty, position);
            let args =
                [this.base(b, &form, &targets[index]).follow(b, &[], &mut Args::new(), ty), b.literal(position as u32)];
            let length = b.emit(native::core(spirv::Op::ArrayLength, NativeKind::Pure), TypeId::I32, &args);
            let bytes = b.binary_imm(BinOp::Mul, length, b.types.size(b.types.member(array.ty, 0).ty) as i64);
            Ok(b.binary_imm(BinOp::Add, bytes, array.offset as i64))
        })
    }
}

//! Lowers the instructions that go through a pointer: accesses, uses of an image or a sampler, and a buffer's size.
//!
//! Each finds the objects that it may concern, and then builds one access chain for each, from the object's variable.
//! `load float, ptr (@rows + 16 × %i + 8)`, where `@rows` is stored as `[64 x [4 x float]]`, becomes a load through
//! `chain(@rows, %i, 2)`.

use smallvec::SmallVec;
use spv_infer_core::regions::Form;
use spv_infer_core::storage::{Encoding, MemoryKind, Plan, Planner, Realigned, is_unbounded};
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::device::DeviceMemory;
use super::dispatch::{Arm, CandidateObject, Choice};
use super::indices::realigned_index;
use super::state::Lowerer;

/// How an access reaches its bytes in one candidate.
struct Planned {
    plan: Plan,
    realigned: Option<Realigned>,
}

/// An argument of a native instruction that is a pointer to the binding of an image or a sampler.
#[derive(Clone, Copy)]
pub struct HandleOperand {
    position: usize,
    /// The type of handle that the instruction takes.
    ty: TypeId,
}

impl HandleOperand {
    pub fn all(b: &Builder, inst: &Inst) -> Vec<Self> {
        let handle = |(position, &arg): (usize, &Value)| match b.body.definition(arg)?.op {
            Op::View(ty) if b.types.as_opaque(ty).is_some() => Some(Self { position, ty }),
            _ => None,
        };
        inst.args.iter().enumerate().filter_map(handle).collect()
    }
}

impl Lowerer<'_> {
    /// A load, a store or an atomic. `inst` is a copy of `id` with its values packed.
    pub fn access(&mut self, b: &mut Builder, id: InstId, inst: &Inst) -> Result<Value> {
        let form = self.form(b, inst.pointer());
        let region = self.region(&form);
        let may_be_foreign = region.may_be_foreign();
        let is_cast = b.body.definition(form.base).is_some_and(|root| root.op == Op::Cast(CastOp::IntToPtr));
        let is_hosts = region.may_be_from_host() || is_cast && may_be_foreign && region.targets.is_empty();
        if is_hosts && !self.context.has_device_addresses {
            let refusal =
                b.refuse(id, "this pointer comes from the host, as a number or in a buffer, so it is a device address");
            let advice = "pass an index in its place, or add --feature physical-storage-buffer (64-bit modules only)";
            return Err(refusal.help(advice).lifted_by(Remedy::PassPointers));
        }

        let ty = accessed_type(b, &b.body, inst);
        let align = inst.access_align(&b.types, ty);
        let solution = &self.context.solution;
        let representative = solution.representative((b.function, id));
        let is_typed = matches!(solution.encoding(form.root), Encoding::Typed { .. });
        let shape = solution.shape(b, &form, ty, align, inst.stored_value().is_some()).filter(|_| !is_typed);
        let kind = shape.map(|shape| (shape, representative, access_flags(inst)));
        if let Some(&known) = kind.as_ref().and_then(|kind| self.shared.outlined_shapes.get(kind)) {
            return Ok(self.call_outlined(b, id, inst, &form, known));
        }

        let mut candidates = SmallVec::<[CandidateObject; 1]>::new();
        let mut plans = SmallVec::<[Planned; 1]>::new();
        for mut candidate in self.candidates(b, &form) {
            // A region may hold objects that this access cannot really reach, since that would be undefined behaviour.
            if !candidate.memory.holds_data() || inst.stored_value().is_some() && !self.is_writable(b, &candidate) {
                continue;
            }
            if !self.context.solution.aliases[candidate.object].is_empty()
                && !is_typed
                && let Some(&alias) = self.context.solution.alias_of.get(&(representative, candidate.object))
            {
                candidate.alias = Some(alias);
                candidate.ty = self.context.objects.variable(candidate.object, candidate.alias).ty;
            }
            let (offset, realigned) =
                self.context.solution.byte_offset(&form, candidate.start, align, candidate.memory);
            let planner = Planner { types: &b.types, storage: candidate.ty, is_relative: candidate.is_relative() };
            match planner.plan(&offset, ty) {
                None => return Err(b.refuse(id, "this access cannot be expressed in the storage type of its object")),
                Some(Plan::Outside) => {}
                Some(plan) => {
                    candidates.push(candidate);
                    plans.push(Planned { plan, realigned });
                }
            }
        }
        let may_be_device_address = may_be_foreign && self.context.has_device_addresses;
        if !may_be_device_address {
            let plans: SmallVec<[&Plan; 4]> = plans.iter().map(|planned| &planned.plan).collect();
            if let Some(callee) = self.outlined_access(b, inst, &form, &candidates, &plans, may_be_foreign)? {
                self.shared.outlined_shapes.extend(kind.map(|kind| (kind, callee)));
                return Ok(self.call_outlined(b, id, inst, &form, callee));
            }
        }
        let choice = Choice { pointer: &form, candidates: &candidates, may_be_foreign };
        self.dispatch(b, choice, inst.ty, |this, b, arm| match arm {
            Arm::Object(position) => this.access_object(b, id, inst, &form, &candidates[position], &plans[position]),
            Arm::Foreign if may_be_device_address => this.access_device(b, id, inst, &form, align),
            Arm::Foreign => Ok(this.access_nothing(b, id, inst)),
        })
    }

    fn access_nothing(&mut self, b: &mut Builder, id: InstId, inst: &Inst) -> Value {
        let site = self.stray_site(b, id);
        self.note_stray(b, site, inst.ty)
    }

    fn access_device(&mut self, b: &mut Builder, id: InstId, inst: &Inst, form: &Form, align: u32) -> Result<Value> {
        let address = self.pack(b, form);
        let memory = DeviceMemory { is_coherent: self.context.has_coherent_addresses };
        let access = |b: &mut Builder| b.with_flags(access_flags(inst), |b| memory.access(b, id, inst, address, align));
        if !self.context.keeps_addresses {
            return access(b);
        }
        // An earlier launch may have left the address of a buffer that it was given, which is no device address.
        let tag = self.tag(b, form);
        let is_stale = b.icmp_imm(IntPredicate::Uge, tag, self.context.objects.tags.base.into());
        let arms = [b.new_block(), b.new_block()];
        b.branch(is_stale, arms[0], arms[1]);
        b.join_results(&arms, inst.ty, |b, arm| if arm == 0 { Ok(self.access_nothing(b, id, inst)) } else { access(b) })
    }

    fn is_writable(&self, b: &Builder, candidate: &CandidateObject) -> bool {
        let global = self.context.objects.variables[candidate.object].global;
        let is_constant = global.is_some_and(|id| b.globals[id].is_constant);
        candidate.memory.is_writable() && !(is_constant && candidate.memory == MemoryKind::Private)
    }

    fn access_object(
        &mut self,
        b: &mut Builder,
        id: InstId,
        inst: &Inst,
        form: &Form,
        candidate: &CandidateObject,
        Planned { plan, realigned }: &Planned,
    ) -> Result<Value> {
        let count = self.count(b, form, candidate.start);
        let mut terms = self.terms(b, form, count);
        let start = self.chain_start(b, form, candidate);
        if let Some(Realigned { bytes, align }) = realigned {
            terms.push(realigned_index(b, bytes, u64::from(*align), &terms, candidate.is_relative()));
        }
        let ty = accessed_type(b, &b.body, inst);
        let bytes = b.types.store_size(ty);
        b.with_flags(access_flags(inst), |b| match (&inst.op, inst.stored_value()) {
            (Op::Atomic(..), _) => (start.atomic(b, plan, &terms, inst, ty))
                .ok_or_else(|| b.refuse(id, "an atomic access must be aligned to its size")),
            (_, None) => Ok(start.load(b, plan, &terms, ty, bytes)),
            (_, Some(value)) => {
                start.store(b, plan, &terms, value, bytes);
                Ok(value)
            }
        })
    }

    /// Emits the native instruction `id`, with each of `handles` loaded from its binding just before. The dispatches on
    /// several handles nest, since Vulkan lets no phi or select choose one.
    pub fn use_handles(
        &mut self,
        b: &mut Builder,
        id: InstId,
        args: &mut Args,
        handles: &[HandleOperand],
    ) -> Result<Value> {
        let Some((handle, rest)) = handles.split_first() else {
            return Ok(b.emit_like(id, b.body[id].ty, args));
        };
        let form = self.form(b, b.body[id].args[handle.position]);
        let mut candidates = self.candidates(b, &form);
        candidates.retain(|candidate| candidate.memory == MemoryKind::Handle && candidate.ty == handle.ty);
        if candidates.is_empty() && !self.region(&form).targets.is_empty() {
            let message = "an image or a sampler is used as another type than its own";
            return Err(b
                .refuse(id, message)
                .note(format!("it is operand {} of the instruction", handle.position + 1)));
        }
        self.dispatch_on_variables(b, &form, &candidates, b.body[id].ty, |this, b, candidate| {
            let binding = this.chain_start(b, &form, candidate).whole(b, handle.ty);
            args[handle.position] = b.load(handle.ty, binding, 0);
            this.use_handles(b, id, args, rest)
        })
    }

    /// The size in bytes of the buffer that a pointer is in.
    pub fn buffer_size(&mut self, b: &mut Builder, pointer: Value) -> Result<Value> {
        let form = self.form(b, pointer);
        let mut candidates = self.candidates(b, &form);
        candidates.retain(|candidate| matches!(candidate.memory, MemoryKind::Buffer(_)));
        self.dispatch_on_variables(b, &form, &candidates, TypeId::I32, |this, b, candidate| {
            let block = candidate.ty;
            if !is_unbounded(&b.types, block) {
                return Ok(b.module.u32(b.module.types.size(block) as u32));
            }
            let last = b.types.member_count(block) - 1;
            let array = b.types.member(block, last);
            let args = [this.chain_start(b, &form, candidate).whole(b, block), b.literal(last as u32)];
            let length = native::pure(b, spirv::Op::ArrayLength, TypeId::I32, &args);
            let bytes = b.binary_imm(BinOp::Mul, length, b.types.size(b.types.member(array.ty, 0).ty) as i64);
            Ok(b.binary_imm(BinOp::Add, bytes, array.offset as i64))
        })
    }

    /// A dispatch for what has no meaning at a device address.
    fn dispatch_on_variables(
        &mut self,
        b: &mut Builder,
        pointer: &Form,
        candidates: &[CandidateObject],
        result: TypeId,
        mut build: impl FnMut(&mut Self, &mut Builder, &CandidateObject) -> Result<Value>,
    ) -> Result<Value> {
        let choice = Choice { pointer, candidates, may_be_foreign: false };
        self.dispatch(b, choice, result, |this, b, arm| match arm {
            Arm::Object(position) => build(this, b, &candidates[position]),
            Arm::Foreign => unreachable!("the choice has no such arm"),
        })
    }
}

/// The flags that each piece of an access keeps.
pub fn access_flags(inst: &Inst) -> Flags {
    Flags(inst.flags.0 & (Flags::VOLATILE | Flags::NON_TEMPORAL).0)
}

//! Variables, access chains, loads, stores and atomics.

use smallvec::smallvec;
use spirv::{Capability, Decoration, MemoryAccess, MemorySemantics as Semantics, Op as Spv, StorageClass};
use spv_infer_ir::*;
use spv_infer_targets::{Dialect, MemoryLayout};

use super::Id;
use super::code::LastStep;
use super::decorations::has;
use super::images::indexing_capabilities;
use super::state::{Emitter, TypeForm, Words};

/// An aggregate up to this size changes form member by member, where that keeps the version of SPIR-V low.
const MAX_REBUILT_BYTES: u64 = 4096;

pub fn chain_opcode(step: bool, flags: Flags) -> Spv {
    match (step, flags.has(Flags::IN_BOUNDS)) {
        (false, false) => Spv::AccessChain,
        (false, true) => Spv::InBoundsAccessChain,
        (true, false) => Spv::PtrAccessChain,
        (true, true) => Spv::InBoundsPtrAccessChain,
    }
}

impl Emitter<'_> {
    pub(super) fn local_variable(&mut self, id: InstId, inst: &Inst) {
        let ty = self.ty(inst.ty);
        let variable = self.result(id);
        if !inst.args.is_empty() {
            self.fail("a variable whose size is not constant has no equivalent in SPIR-V");
        } else if self.module.types.space(inst.ty) != Some(Space::FUNCTION) {
            self.fail("a function's variable must be in the private address space");
        }
        self.local.variables.put(Spv::Variable, &[ty, variable, StorageClass::Function as u32]);
        self.name_value(variable, inst.origin.name);
        self.decorate_all(variable, &inst.decorations);
        match inst.op {
            _ if self.profile.dialect() == Dialect::Shader => self.alias_held_address(variable, inst.ty),
            Op::Alloca { align: align @ 1.., .. } if !has(&inst.decorations, Decoration::Alignment) => {
                self.decorate(variable, Decoration::Alignment, &[align]);
            }
            _ => {}
        }
    }

    /// A variable or a parameter that holds device addresses must say whether they alias.
    pub(super) fn alias_held_address(&mut self, id: Id, pointer: TypeId) {
        let types = &self.module.types;
        let mut held = types.pointee(pointer).unwrap_or(TypeId::VOID);
        while let Type::Array(element, _) = types[held] {
            held = element;
        }
        if types.space(held) == Some(Space::DEVICE_ADDRESS) {
            self.decorate(id, Decoration::AliasedPointer, &[]);
        }
    }

    /// Notes a use of this type that logical addressing allows only with variable pointers.
    pub(super) fn note_variable_pointer(&mut self, ty: TypeId) {
        if self.profile.has_logical_pointers()
            && matches!(self.module.types.space(ty), Some(Space::STORAGE | Space::WORKGROUP))
        {
            self.require(Capability::VariablePointers);
        }
    }

    pub(super) fn chain(&mut self, base: TypeId, inst: &Inst, step: bool, mut operands: Words) -> LastStep {
        self.renumber_chain(base, step, &inst.args, &mut operands);
        let Type::TypedPtr(space, pointee) = self.module.types[base] else { return (Spv::Undef, operands) };
        if !self.profile.has_logical_pointers() {
            return (chain_opcode(step, inst.flags), operands);
        }
        if step {
            self.note_variable_pointer(base);
            let id = self.ty(base);
            if self.form_in(space) == TypeForm::LaidOut && self.admitted.insert((Spv::TypePointer, id, None)) {
                let stride = self.byte_count(self.module.types.size(pointee));
                self.decorate(id, Decoration::ArrayStride, &[stride]);
            }
        } else if let Some([dynamic, _]) = self.binding_capabilities(base)
            && inst.args.get(1).is_some_and(|index| index.as_inst().is_some())
        {
            self.require(dynamic);
        }
        (chain_opcode(step, inst.flags.when(!step)), operands)
    }

    /// With untyped pointers, a chain into an alias starts from the buffer's own variable, and the alias needs none.
    pub(super) fn untyped_base(&self, chain: &Inst) -> Option<GlobalId> {
        if !self.profile.pointers.has_untyped_pointers {
            return None;
        }
        self.module.globals[self.module.as_global(chain.args[0])?].alias_of
    }

    pub(super) fn untyped_chain(&mut self, id: InstId, chain: &Inst, buffer: GlobalId) {
        let alias = self.module.as_global(chain.args[0]).expect("the chain starts at an alias");
        let Global { ty, space, .. } = self.module.globals[alias];
        self.require(Capability::UntypedPointersKHR);
        let class = self.class(space) as u32;
        let pointee = self.ty_as(ty, TypeForm::LaidOut);
        self.require_storage(space, ty);
        self.local.globals.push(buffer);
        let pointer = self.simple_type(Spv::TypeUntypedPointerKHR, &[class]);
        let head = [pointer, self.result(id), pointee, self.variable(buffer)];
        let indices = self.values(&chain.args[1..]);
        self.local.code.put_parts(Spv::UntypedAccessChainKHR, &head, &indices);
    }

    /// For a pointer to an array of bindings, the capabilities for a dynamic and for a non-uniform index.
    fn binding_capabilities(&self, pointer: TypeId) -> Option<[Capability; 2]> {
        use Capability::*;
        let types = &self.module.types;
        let Type::Array(element, _) = types[types.pointee(pointer)?] else { return None };
        self.is_descriptor(element).then(|| match (types.as_opaque(element), types.space(pointer)) {
            (Some(handle), _) => indexing_capabilities(handle),
            (_, Some(Space::UNIFORM)) => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
            _ => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
        })
    }

    /// Vulkan wants `NonUniform` on the very pointer or handle that an access takes, so it follows them there.
    pub(super) fn spread_non_uniform(&mut self, body: &Body, id: InstId, result: Id) {
        let inst = &body[id];
        let types = &self.module.types;
        let is_resource = types.is_pointer(inst.ty) || types.as_opaque(inst.ty).is_some();
        if !has(&inst.decorations, Decoration::NonUniform) {
            if !is_resource || !inst.args.iter().any(|arg| self.local.non_uniform.contains(arg)) {
                return;
            }
            self.decorate(result, Decoration::NonUniform, &[]);
        }
        self.local.non_uniform.insert(id.into());
        if let Op::Chain { .. } = inst.op
            && let Some([_, non_uniform]) = self.binding_capabilities(self.module.type_of(body, inst.args[0]))
        {
            self.require(non_uniform);
        }
    }

    /// Moves struct indices past any padding, and makes them the 32-bit constants that SPIR-V asks for.
    pub(super) fn renumber_chain(&mut self, base: TypeId, step: bool, args: &[Value], operands: &mut Words) {
        let module = self.module;
        let types = &self.module.types;
        let mut outer = types.pointee(base).unwrap_or(TypeId::VOID);
        for (&index, operand) in args.iter().zip(operands).skip(1 + usize::from(step)) {
            outer = match (&types[outer], module.as_bits(index).zip(index.as_const())) {
                (Type::Struct(fields), Some((member, constant))) if member < fields.members.len() as u64 => {
                    if self.types.has_padding || module.consts.ty(constant) != TypeId::I32 {
                        *operand = self.u32(self.position(outer, member as u32));
                    }
                    fields.members[member as usize].ty
                }
                (Type::Vector(inner, _) | Type::Array(inner, _) | Type::SpecArray(inner, _), _) => *inner,
                _ => {
                    self.internal_error("an access chain leaves its type");
                    return;
                }
            };
        }
    }

    #[inline]
    fn access(&self, pointer: TypeId, flags: Flags, align: u32, operands: &mut Words) {
        let is_aligned =
            !self.profile.has_logical_pointers() || self.module.types.space(pointer) == Some(Space::DEVICE_ADDRESS);
        let mut access = MemoryAccess::NONE;
        access.set(MemoryAccess::VOLATILE, flags.has(Flags::VOLATILE));
        access.set(MemoryAccess::ALIGNED, is_aligned);
        access.set(MemoryAccess::NONTEMPORAL, flags.has(Flags::NON_TEMPORAL));
        if !access.is_empty() {
            operands.push(access.bits());
        }
        if is_aligned {
            operands.push(align.max(1));
        }
    }

    #[inline]
    fn changes_form(&self, pointer: TypeId, ty: TypeId) -> bool {
        let types = &self.module.types;
        self.profile.memory.layout == MemoryLayout::Explicit
            && types.is_aggregate(ty)
            && types.space(pointer).is_some_and(|space| self.form_in(space) == TypeForm::LaidOut)
    }

    pub(super) fn load(&mut self, pointer: TypeId, inst: &Inst, align: u32, mut operands: Words) -> LastStep {
        self.access(pointer, inst.flags, align, &mut operands);
        if !self.changes_form(pointer, inst.ty) {
            return (Spv::Load, operands);
        }
        let stored = self.ty_as(inst.ty, TypeForm::LaidOut);
        let value = self.helper(Spv::Load, stored, &operands);
        self.reform(value, inst.ty, TypeForm::LaidOut, TypeForm::Plain)
    }

    fn reform(&mut self, value: Id, ty: TypeId, from: TypeForm, to: TypeForm) -> LastStep {
        let types = &self.module.types;
        if self.needs.version >= (1, 4) || types.size(ty) > MAX_REBUILT_BYTES {
            self.need(|needs| needs.version((1, 4), "a large aggregate that moves to or from a buffer"));
            return (Spv::CopyLogical, smallvec![value]);
        }
        let rebuilt = types.members(ty).enumerate().map(|(index, member)| {
            let stored = self.ty_as(member.ty, from);
            let part = self.helper(Spv::CompositeExtract, stored, &[value, index as u32]);
            if types.is_aggregate(member.ty) { self.reformed(part, member.ty, from, to) } else { part }
        });
        (Spv::CompositeConstruct, rebuilt.collect())
    }

    fn reformed(&mut self, value: Id, ty: TypeId, from: TypeForm, to: TypeForm) -> Id {
        let (op, operands) = self.reform(value, ty, from, to);
        let result = self.ty_as(ty, to);
        self.helper(op, result, &operands)
    }

    /// The memory instructions that have no result.
    pub(super) fn write(&mut self, body: &Body, inst: &Inst) {
        let module = self.module;
        let mut operands = self.values(&inst.args);
        let type_of = |index: usize| module.type_of(body, inst.args[index]);
        if matches!(inst.op, Op::Store { .. } | Op::MemCopy { .. }) {
            self.require_writable(type_of(0));
        }
        let (op, operands) = match inst.op {
            Op::Store { align } => {
                if self.changes_form(type_of(0), type_of(1)) {
                    operands[1] = self.reformed(operands[1], type_of(1), TypeForm::Plain, TypeForm::LaidOut);
                } else if self.profile.pointers.has_variable_pointers {
                    self.note_variable_pointer(type_of(1));
                }
                self.access(type_of(0), inst.flags, align, &mut operands);
                (Spv::Store, operands)
            }
            Op::MemCopy { align, source_align } => {
                if self.profile.has_logical_pointers() || inst.flags.has(Flags::OVERLAP) {
                    self.internal_error("a copy was not lowered");
                }
                self.access(type_of(0), inst.flags, align.min(source_align), &mut operands);
                (Spv::CopyMemorySized, operands)
            }
            Op::Atomic(op, ordering, scope) => self.atomic(type_of(0), op, ordering, scope, &operands),
            // These order nothing, and a shader may not have a barrier that orders nothing.
            Op::Fence(_, Scope::Invocation) | Op::Fence(Ordering::Relaxed, _)
                if self.profile.dialect() == Dialect::Shader =>
            {
                return;
            }
            Op::Fence(ordering, scope) => (Spv::MemoryBarrier, smallvec![self.scope(scope), self.semantics(ordering)]),
            _ => unreachable!("only these write"),
        };
        self.local.code.put(op, &operands);
    }

    pub(super) fn atomic(
        &mut self,
        pointer: TypeId,
        op: AtomicOp,
        order: Ordering,
        scope: Scope,
        args: &[Id],
    ) -> LastStep {
        use AtomicOp::*;
        use Ordering::*;
        self.note_atomic(pointer);
        let order =
            if self.profile.dialect() == Dialect::Shader && scope == Scope::Invocation { Relaxed } else { order };
        let keeps_sequence = order == Sequential && self.profile.memory.has_sequential_consistency;
        // A load may not release, and a store may not acquire.
        let one_way = |kept: Ordering| match order {
            _ if keeps_sequence => Sequential,
            AcquireRelease | Sequential => kept,
            _ if order == kept => kept,
            _ => Relaxed,
        };
        let order_on_success = match op {
            Load => one_way(Acquire),
            Store => one_way(Release),
            _ => order,
        };
        let mut operands: Words = smallvec![args[0], self.scope(scope), self.semantics(order_on_success)];
        if op == CompareExchange {
            operands.push(self.semantics(one_way(Acquire)));
        }
        operands.extend(args[1..].iter().rev().copied());
        let held = self.module.types.pointee(pointer).expect("pointers are typed");
        let op = match op {
            Load => Spv::AtomicLoad,
            Store => Spv::AtomicStore,
            Exchange => Spv::AtomicExchange,
            CompareExchange => Spv::AtomicCompareExchange,
            Add => Spv::AtomicIAdd,
            Sub => Spv::AtomicISub,
            And => Spv::AtomicAnd,
            Or => Spv::AtomicOr,
            Xor => Spv::AtomicXor,
            SMax => Spv::AtomicSMax,
            SMin => Spv::AtomicSMin,
            UMax => Spv::AtomicUMax,
            UMin => Spv::AtomicUMin,
            _ if let Some(capability) = self.profile.float_atomic(op, held) => {
                self.require(capability);
                let instruction = match op {
                    FAdd => Spv::AtomicFAddEXT,
                    FMin => Spv::AtomicFMinEXT,
                    _ => Spv::AtomicFMaxEXT,
                };
                if capability == Capability::AtomicFloat16AddEXT {
                    self.need(|needs| needs.extension(&["SPV_EXT_shader_atomic_float_add"]));
                }
                instruction
            }
            _ => {
                self.internal_error("an atomic operation was not lowered");
                Spv::Undef
            }
        };
        (op, operands)
    }

    fn require_writable(&mut self, pointer: TypeId) {
        if let Some(Space::CONSTANT | Space::INPUT) = self.module.types.space(pointer) {
            self.fail("this memory is read-only, so it allows neither a store nor an atomic access");
        }
    }

    pub(super) fn note_atomic(&mut self, pointer: TypeId) {
        self.require_writable(pointer);
        if self.module.types.pointee(pointer) == Some(TypeId::I64) {
            self.require(Capability::Int64Atomics);
        }
    }

    fn scope(&mut self, scope: Scope) -> Id {
        self.u32(match scope {
            Scope::Invocation => spirv::Scope::Invocation,
            Scope::Subgroup
                if self.profile.dialect() == Dialect::Shader && !self.needs.has(Capability::GroupNonUniform) =>
            {
                spirv::Scope::Workgroup
            }
            Scope::Subgroup => spirv::Scope::Subgroup,
            Scope::Workgroup => spirv::Scope::Workgroup,
            Scope::System if self.profile.memory.has_cross_device_scope => spirv::Scope::CrossDevice,
            Scope::Device | Scope::System => spirv::Scope::Device,
        } as u32)
    }

    /// An ordering holds for all memory, as in LLVM, and not only for the space of the access.
    fn semantics(&mut self, ordering: Ordering) -> Id {
        let order = match ordering {
            Ordering::Relaxed => return self.u32(0),
            Ordering::Acquire => Semantics::ACQUIRE,
            Ordering::Release => Semantics::RELEASE,
            Ordering::Sequential if self.profile.memory.has_sequential_consistency => {
                Semantics::SEQUENTIALLY_CONSISTENT
            }
            Ordering::AcquireRelease | Ordering::Sequential => Semantics::ACQUIRE_RELEASE,
        };
        let buffers = match self.profile.dialect() {
            Dialect::Shader => Semantics::UNIFORM_MEMORY,
            Dialect::Kernel => Semantics::CROSS_WORKGROUP_MEMORY,
        };
        self.u32((order | buffers | Semantics::WORKGROUP_MEMORY).bits())
    }
}

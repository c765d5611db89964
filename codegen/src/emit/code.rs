//! Arithmetic, composites, calls and branches.
//!
//! Most of the IR's operations are one instruction. Booleans are the exception, since SPIR-V has no arithmetic on them:
//! `xor i1` is `OpLogicalNotEqual`, and `zext i1` is an `OpSelect` of 1 and 0.

use smallvec::{SmallVec, smallvec};
use spirv::{Decoration, FPFastMathMode, GlslStd450Op as Glsl, LoopControl, Op as Spv, StorageClass};
use spv_infer_ir::*;
use spv_infer_targets::{Dialect, native};

use super::Id;
use super::decorations::has;
use super::state::{Arithmetic, Emitter, Fusing, Words};

/// An instruction's last step: its opcode, and the operands after the result.
pub type LastStep = (Spv, Words);

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, body: &Body, block: BlockId, id: InstId) {
        let inst = &body[id];
        let step = match &inst.op {
            Op::Alloca { .. } => return self.local_variable(id, inst),
            Op::Store { .. } | Op::MemCopy { .. } | Op::Fence(..) | Op::Atomic(AtomicOp::Store, ..) => {
                return self.write(body, inst);
            }
            Op::Chain { .. } if let Some(buffer) = self.untyped_base(inst) => {
                return self.untyped_chain(id, inst, buffer);
            }
            &Op::Call(callee) if self.module.functions[callee].metadata(native::CALLS_ADDRESS).is_some() => {
                let args = self.values(&inst.args);
                let result = self.result(id);
                Some(self.call_address(result, &self.module.functions[callee], args))
            }
            Op::Native(native) => self.native(body, id, *native),
            op if op.is_terminator() => return self.terminator(body, block, inst),
            _ => Some(self.computation(body, inst)),
        };
        let Some(step) = step else { return };
        let (op, operands) =
            if self.profile.environment.keeps_to_wgsl { self.with_signed_types(body, inst, step) } else { step };
        let head = [self.value_type(inst.ty), self.result(id)];
        self.local.code.put_parts(op, &head, &operands);
        if !inst.decorations.is_empty() || !self.local.non_uniform.is_empty() {
            self.decorate_all(head[1], &inst.decorations);
            self.spread_non_uniform(body, id, head[1]);
        }
        let is_fma = native::glsl_opcode(inst) == Some(Glsl::Fma);
        // Mesa takes a conversion and its inverse to cancel, unless one of them has the decoration of exact arithmetic.
        let is_rounding = self.profile.dialect() == Dialect::Shader && inst.op.converts_with_rounding();
        let is_arithmetic =
            matches!(inst.op, Op::Binary(BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem));
        if is_fma || is_arithmetic || is_rounding {
            self.float_rules(inst, head[1]);
        }
        if self.config.line_info && inst.ty != TypeId::VOID {
            self.name_value(head[1], inst.origin.name);
        }
    }

    #[inline]
    pub(super) fn values(&mut self, args: &[Value]) -> Words {
        let mut words = Words::new();
        for &arg in args {
            words.push(self.value(arg));
        }
        words
    }

    fn computation(&mut self, body: &Body, inst: &Inst) -> LastStep {
        let module = self.module;
        let types = &self.module.types;
        let mut operands = self.values(&inst.args);
        let first = || module.type_of(body, inst.args[0]);
        if self.profile.pointers.has_variable_pointers
            && matches!(inst.op, Op::Phi(_) | Op::Select | Op::Call(_) | Op::Load { .. })
        {
            self.note_variable_pointer(inst.ty);
        }
        let op = match &inst.op {
            &Op::Binary(op) => binary_opcode(op, types.lane(inst.ty) == TypeId::BOOL),
            Op::FNeg => Spv::FNegate,
            &Op::ICmp(predicate) => return self.compare(predicate, first(), operands),
            &Op::FCmp(predicate) => return self.compare_floats(predicate, inst.ty, operands),
            &Op::Cast(op) => return self.cast(op, first(), inst.ty, operands[0]),
            Op::Select => {
                if types.is_aggregate(inst.ty) {
                    self.need(|needs| needs.version((1, 4), "a choice between aggregates"));
                } else if types.is_vector(inst.ty) && first() == TypeId::BOOL {
                    let lane = self.ty(TypeId::BOOL);
                    let mask = self.shaped_like(inst.ty, lane);
                    let lanes = Words::from_elem(operands[0], types.lanes(inst.ty) as usize);
                    let (op, parts) = self.construct(mask, lanes);
                    operands[0] = self.helper(op, mask, &parts);
                }
                Spv::Select
            }
            Op::Phi(from) => {
                operands = operands.iter().zip(from).flat_map(|(&value, &from)| [value, self.label(from)]).collect();
                Spv::Phi
            }
            Op::Extract(path) | Op::Insert(path) => {
                operands.reverse();
                let mut outer = first();
                for &index in path {
                    operands.push(self.position(outer, index));
                    outer = types.member(outer, index.into()).ty;
                }
                if inst.args.len() == 1 { Spv::CompositeExtract } else { Spv::CompositeInsert }
            }
            Op::Construct => {
                let ty = self.ty(inst.ty);
                let members = self.with_padding(inst.ty, operands);
                return self.construct(ty, members);
            }
            Op::ExtractLane => Spv::VectorExtractDynamic,
            Op::InsertLane => Spv::VectorInsertDynamic,
            Op::Shuffle(lanes) => {
                // An undefined lane may be any lane, and a defined one is safe on every driver.
                operands.extend(lanes.iter().map(|&lane| if lane == u32::MAX { 0 } else { lane }));
                Spv::VectorShuffle
            }
            &Op::Load { align } => return self.load(first(), inst, align, operands),
            &Op::Atomic(op, ordering, scope) => {
                // naga carries a value out of the loop that defines it for any use but this one.
                if let [_, value] = &mut operands[..]
                    && self.profile.environment.keeps_to_wgsl
                {
                    let ty = self.ty(inst.ty);
                    *value = self.helper(Spv::CopyObject, ty, &[*value]);
                }
                return self.atomic(first(), op, ordering, scope, &operands);
            }
            &Op::Chain { step } => return self.chain(first(), inst, step, operands),
            &Op::Call(callee) => {
                if module.functions[callee].params.len() != operands.len() {
                    self.fail("SPIR-V cannot pass variadic arguments");
                }
                if self.profile.pointers.has_variable_pointers {
                    // To pass a part of a variable, and not the whole, makes a variable pointer.
                    for part in inst.args.iter().filter_map(|&arg| body.definition(arg)) {
                        if let Op::Chain { .. } = part.op {
                            self.note_variable_pointer(part.ty);
                        }
                    }
                }
                operands.insert(0, self.function(callee));
                self.local.callees.push(callee);
                Spv::FunctionCall
            }
            Op::Unsupported(why) => {
                self.fail(&**why);
                Spv::Undef
            }
            _ => {
                self.internal_error("an instruction was not lowered");
                Spv::Undef
            }
        };
        (op, operands)
    }

    /// Older readers take the parts of an `OpCompositeConstruct` to be constants, and crash. They get one insertion for each.
    fn construct(&mut self, ty: Id, members: Words) -> LastStep {
        let Some((&last, others)) = members.split_last().filter(|_| self.profile.environment.is_read_back) else {
            return (Spv::CompositeConstruct, members);
        };
        let mut whole = self.intern(Spv::Undef, Some(ty), &[], 0).0;
        for (&member, index) in others.iter().zip(0..) {
            whole = self.helper(Spv::CompositeInsert, ty, &[member, whole, index]);
        }
        (Spv::CompositeInsert, smallvec![last, whole, others.len() as u32])
    }

    /// The IR forbids fusing and reassociation unless a flag allows them. SPIR-V allows them unless told not to.
    fn float_rules(&mut self, inst: &Inst, id: Id) {
        let may_reassociate = inst.flags.has(Flags::REASSOCIATE);
        if self.profile.dialect() == Dialect::Shader {
            // One decoration forbids both, so what may only fuse has been fused already.
            let can_forbid = self.profile.floats.can_forbid_contraction;
            if can_forbid && !may_reassociate && !has(&inst.decorations, Decoration::NoContraction) {
                self.decorate(id, Decoration::NoContraction, &[]);
            }
            return;
        }
        let may_fuse = may_reassociate || inst.flags.has(Flags::CONTRACT);
        let is_forbidden = !may_fuse || has(&inst.decorations, Decoration::NoContraction);
        let strength = if is_forbidden { Fusing::Forbidden } else { Fusing::Allowed };
        let Arithmetic { products, sums } = &mut self.local.arithmetic;
        match inst.op {
            Op::Binary(BinOp::FMul) => *products = strength.max(*products),
            Op::Binary(BinOp::FAdd | BinOp::FSub) => *sums = strength.max(*sums),
            _ => {}
        }
        let regrouping =
            FPFastMathMode::ALLOW_CONTRACT | FPFastMathMode::ALLOW_REASSOC | FPFastMathMode::ALLOW_TRANSFORM;
        let modes = [
            (Flags::NO_NANS, FPFastMathMode::NOT_NAN),
            (Flags::NO_INFINITIES, FPFastMathMode::NOT_INF),
            (Flags::NO_SIGNED_ZEROS, FPFastMathMode::NSZ),
            (Flags::RECIPROCAL, FPFastMathMode::ALLOW_RECIP),
            (Flags::FAST, if self.has_float_defaults { regrouping } else { FPFastMathMode::FAST }),
        ];
        let mode = modes.iter().filter(|(flag, _)| inst.flags.has(*flag)).fold(0, |all, (_, mode)| all | mode.bits());
        if mode != 0 && !has(&inst.decorations, Decoration::FPFastMathMode) {
            self.decorate(id, Decoration::FPFastMathMode, &[mode]);
        }
    }

    fn compare(&mut self, predicate: IntPredicate, ty: TypeId, mut operands: Words) -> LastStep {
        use IntPredicate::*;
        let types = &self.module.types;
        match (types.space(ty), predicate) {
            (None, Eq) if types.lane(ty) == TypeId::BOOL => return (Spv::LogicalEqual, operands),
            (None, Ne) if types.lane(ty) == TypeId::BOOL => return (Spv::LogicalNotEqual, operands),
            (None, _) => {}
            (Some(space), Eq | Ne) if self.profile.has_logical_pointers() && space != Space::DEVICE_ADDRESS => {
                self.note_variable_pointer(ty);
                self.need(|needs| needs.version((1, 4), "a comparison of pointers"));
                return (if predicate == Eq { Spv::PtrEqual } else { Spv::PtrNotEqual }, operands);
            }
            (Some(_), _) => {
                let address = self.ty(if self.profile.has_logical_pointers() { TypeId::I64 } else { types.size_t() });
                for pointer in &mut operands {
                    *pointer = self.helper(Spv::ConvertPtrToU, address, &[*pointer]);
                }
            }
        }
        let op = match predicate {
            Eq => Spv::IEqual,
            Ne => Spv::INotEqual,
            Ugt => Spv::UGreaterThan,
            Uge => Spv::UGreaterThanEqual,
            Ult => Spv::ULessThan,
            Ule => Spv::ULessThanEqual,
            Sgt => Spv::SGreaterThan,
            Sge => Spv::SGreaterThanEqual,
            Slt => Spv::SLessThan,
            Sle => Spv::SLessThanEqual,
        };
        (op, operands)
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, mask: TypeId, operands: Words) -> LastStep {
        use FloatPredicate::*;
        let op = match predicate {
            Ord | Uno if self.profile.dialect() == Dialect::Shader => {
                let mask = self.ty(mask);
                let nans: Words = operands.iter().map(|&value| self.helper(Spv::IsNan, mask, &[value])).collect();
                return match predicate {
                    Uno => (Spv::LogicalOr, nans),
                    _ => (Spv::LogicalNot, smallvec![self.helper(Spv::LogicalOr, mask, &nans)]),
                };
            }
            Ord => Spv::Ordered,
            Uno => Spv::Unordered,
            Oeq => Spv::FOrdEqual,
            Ogt => Spv::FOrdGreaterThan,
            Oge => Spv::FOrdGreaterThanEqual,
            Olt => Spv::FOrdLessThan,
            Ole => Spv::FOrdLessThanEqual,
            One => Spv::FOrdNotEqual,
            Ueq => Spv::FUnordEqual,
            Ugt => Spv::FUnordGreaterThan,
            Uge => Spv::FUnordGreaterThanEqual,
            Ult => Spv::FUnordLessThan,
            Ule => Spv::FUnordLessThanEqual,
            Une => Spv::FUnordNotEqual,
        };
        (op, operands)
    }

    fn cast(&mut self, op: CastOp, from: TypeId, to: TypeId, value: Id) -> LastStep {
        let types = &self.module.types;
        if types.lane(from) == TypeId::BOOL && from != to {
            let [one, minus_one]: [u64; 2] = match types.lane(to) {
                TypeId::F16 => [0x3c00, 0xbc00],
                TypeId::F32 => [1f32, -1.0].map(|number| number.to_bits().into()),
                TypeId::F64 => [1f64, -1.0].map(f64::to_bits),
                _ => [1, u64::MAX],
            };
            let if_set = if matches!(op, CastOp::SExt | CastOp::SiToFp) { minus_one } else { one };
            return (Spv::Select, smallvec![value, self.number(to, if_set), self.number(to, 0)]);
        }
        if op == CastOp::Trunc && types.lane(to) == TypeId::BOOL {
            let ty = self.ty(from);
            let one = self.number(from, 1);
            return (Spv::IEqual, smallvec![self.helper(Spv::BitwiseAnd, ty, &[value, one]), one]);
        }
        let mut steps = self.cast_steps(op, from, to);
        let last = steps.pop().map_or(Spv::CopyObject, |(op, _)| op);
        let mut operands: Words =
            smallvec![steps.into_iter().fold(value, |value, (op, ty)| self.helper(op, ty, &[value]))];
        if last == Spv::GenericCastToPtrExplicit {
            operands.extend(types.space(to).map(|space| self.class(space) as u32));
        }
        (last, operands)
    }

    /// The conversions that make up a cast, each with its result's type.
    pub(super) fn cast_steps(&mut self, op: CastOp, from: TypeId, to: TypeId) -> SmallVec<[(Spv, Id); 3]> {
        let source = self.ty(from);
        let result = self.ty(to);
        let op = match op {
            _ if source == result => return smallvec![],
            CastOp::Trunc | CastOp::ZExt => Spv::UConvert,
            CastOp::SExt => Spv::SConvert,
            CastOp::FpTrunc | CastOp::FpExt => Spv::FConvert,
            CastOp::FpToUi => Spv::ConvertFToU,
            CastOp::FpToSi => Spv::ConvertFToS,
            CastOp::UiToFp => Spv::ConvertUToF,
            CastOp::SiToFp => Spv::ConvertSToF,
            CastOp::PtrToInt => Spv::ConvertPtrToU,
            CastOp::IntToPtr => Spv::ConvertUToPtr,
            CastOp::Bitcast | CastOp::Space | CastOp::CheckedSpace => {
                let types = &self.module.types;
                let (&Type::TypedPtr(old, held), &Type::TypedPtr(new, wanted)) = (&types[from], &types[to]) else {
                    return smallvec![(Spv::Bitcast, result)];
                };
                let moves = match (self.class(old), self.class(new)) {
                    (old, new) if old == new => return smallvec![(Spv::Bitcast, result)],
                    (StorageClass::UniformConstant, _) | (_, StorageClass::UniformConstant) => None,
                    (_, StorageClass::Generic) => Some(Spv::PtrCastToGeneric),
                    (StorageClass::Generic, _) if op == CastOp::CheckedSpace => Some(Spv::GenericCastToPtrExplicit),
                    (StorageClass::Generic, _) => Some(Spv::GenericCastToPtr),
                    _ => None,
                };
                // A change of class keeps the pointee. Classes with no cast between them meet as integers.
                return match moves {
                    Some(op) if held == wanted => smallvec![(op, result)],
                    Some(op) => smallvec![(Spv::Bitcast, self.pointer_to(old, wanted)), (op, result)],
                    None => smallvec![(Spv::ConvertPtrToU, self.ty(types.size_t())), (Spv::ConvertUToPtr, result)],
                };
            }
        };
        smallvec![(op, result)]
    }

    fn loop_control(&self, unrolling: Option<Unrolling>) -> Words {
        match unrolling {
            Some(Unrolling::Full) => smallvec![LoopControl::UNROLL.bits()],
            Some(Unrolling::NEVER) => smallvec![LoopControl::DONT_UNROLL.bits()],
            // A hint is not worth a later version.
            Some(Unrolling::Times(count)) if self.profile.environment.lowest_version >= (1, 4) => {
                smallvec![LoopControl::PARTIAL_COUNT.bits(), count]
            }
            _ => smallvec![LoopControl::NONE.bits()],
        }
    }

    fn terminator(&mut self, body: &Body, block: BlockId, inst: &Inst) {
        let mut operands = self.values(&inst.args[..inst.args.len().min(1)]);
        match body.blocks[block].merge {
            Some(Merge::Selection(merge)) => {
                let merge = self.label(merge);
                self.local.code.put(Spv::SelectionMerge, &[merge, 0]);
            }
            Some(Merge::Loop { merge, continue_target }) => {
                let labels = [self.label(merge), self.label(continue_target)];
                let control = self.loop_control(body.blocks[block].unrolling);
                self.local.code.put_parts(Spv::LoopMerge, &labels, &control);
            }
            None => {}
        }
        let op = match &inst.op {
            Op::Jump(target) => {
                operands.push(self.label(*target));
                Spv::Branch
            }
            Op::Branch(targets) => {
                operands.extend(targets.map(|target| self.label(target)));
                Spv::BranchConditional
            }
            Op::Switch(targets) => {
                let limit = self.profile.limits.switch_cases;
                if targets.len() > limit + 1 {
                    self.exceed(format!("a switch has {} cases, and SPIR-V allows {limit}", targets.len() - 1));
                }
                let is_wide = self.module.type_of(body, inst.args[0]) == TypeId::I64;
                operands.push(self.label(targets[0]));
                for (&case, &target) in inst.args.iter().zip(targets).skip(1) {
                    let bits = self.module.as_bits(case).unwrap_or_default();
                    operands.push(bits as u32);
                    operands.extend(is_wide.then_some((bits >> 32) as u32));
                    operands.push(self.label(target));
                }
                Spv::Switch
            }
            Op::Return if operands.is_empty() => Spv::Return,
            Op::Return => Spv::ReturnValue,
            Op::Kill => {
                self.require(spirv::Capability::Shader);
                Spv::Kill
            }
            // In WGSL every path must return.
            _ if self.profile.environment.keeps_to_wgsl
                && let Some(result) = self.local.result =>
            {
                operands.push(self.null(result));
                Spv::ReturnValue
            }
            _ => Spv::Unreachable,
        };
        self.local.code.put(op, &operands);
    }
}

pub fn binary_opcode(op: BinOp, is_bool: bool) -> Spv {
    use BinOp::*;
    match op {
        And | Mul if is_bool => Spv::LogicalAnd,
        Or if is_bool => Spv::LogicalOr,
        Xor | Add | Sub if is_bool => Spv::LogicalNotEqual,
        Add => Spv::IAdd,
        Sub => Spv::ISub,
        Mul => Spv::IMul,
        UDiv => Spv::UDiv,
        SDiv => Spv::SDiv,
        URem => Spv::UMod,
        SRem => Spv::SRem,
        Shl => Spv::ShiftLeftLogical,
        LShr => Spv::ShiftRightLogical,
        AShr => Spv::ShiftRightArithmetic,
        And => Spv::BitwiseAnd,
        Or => Spv::BitwiseOr,
        Xor => Spv::BitwiseXor,
        FAdd => Spv::FAdd,
        FSub => Spv::FSub,
        FMul => Spv::FMul,
        FDiv => Spv::FDiv,
        FRem => Spv::FRem,
    }
}

//! Imports one instruction.

use super::addresses::factor;
use super::body::BodyImporter;
use super::types::foreign_float_bits;
use crate::ir::*;
use crate::llvm::{LLVMAtomicOrdering::*, LLVMOpcode::*, *};
use crate::{
    Result,
    limits::{self, within},
};

/// Intrinsics that only inform an optimiser.
const HINTS: &[&[u8]] =
    &[b"llvm.lifetime.", b"llvm.dbg.", b"llvm.experimental.convergence.", b"llvm.experimental.noalias.scope.decl"];

/// The operations that are told by their opcode alone.
pub(super) fn plain_op(opcode: LLVMOpcode) -> Option<Op> {
    macro_rules! table {
        ($($wrap:ident($kind:ident): $($from:pat => $to:ident),*;)*) => {
            match opcode {
                $($($from => Op::$wrap($kind::$to),)*)*
                LLVMFNeg => Op::FNeg,
                LLVMSelect => Op::Select,
                LLVMExtractElement => Op::ExtractLane,
                LLVMInsertElement => Op::InsertLane,
                _ => return None,
            }
        };
    }
    Some(table! {
        Binary(BinOp): LLVMAdd => Add, LLVMSub => Sub, LLVMMul => Mul, LLVMUDiv => UDiv, LLVMSDiv => SDiv,
            LLVMURem => URem, LLVMSRem => SRem, LLVMShl => Shl, LLVMLShr => LShr, LLVMAShr => AShr, LLVMAnd => And,
            LLVMOr => Or, LLVMXor => Xor, LLVMFAdd => FAdd, LLVMFSub => FSub, LLVMFMul => FMul, LLVMFDiv => FDiv,
            LLVMFRem => FRem;
        Cast(CastOp): LLVMTrunc => Trunc, LLVMZExt => ZExt, LLVMSExt => SExt, LLVMFPTrunc => FpTrunc,
            LLVMFPExt => FpExt, LLVMFPToUI => FpToUi, LLVMFPToSI => FpToSi, LLVMUIToFP => UiToFp, LLVMSIToFP => SiToFp,
            LLVMPtrToInt | LLVMPtrToAddr => PtrToInt, LLVMIntToPtr => IntToPtr, LLVMBitCast => Bitcast,
            LLVMAddrSpaceCast => Space;
    })
}

// These are in the order of LLVM's enums.
const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};
const FLOAT_PREDICATES: [FloatPredicate; 14] = {
    use FloatPredicate::*;
    [Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une]
};
const ATOMIC_OPS: [AtomicOp; 21] = {
    use AtomicOp::*;
    [
        Exchange, Add, Sub, And, Nand, Or, Xor, SMax, SMin, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap,
        USubCond, USubSat, FMaximum, FMinimum,
    ]
};

fn ordering(source: LLVMAtomicOrdering) -> Option<Ordering> {
    Some(match source {
        LLVMAtomicOrderingNotAtomic => return None,
        LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic => Ordering::Relaxed,
        LLVMAtomicOrderingAcquire => Ordering::Acquire,
        LLVMAtomicOrderingRelease => Ordering::Release,
        LLVMAtomicOrderingAcquireRelease => Ordering::AcquireRelease,
        LLVMAtomicOrderingSequentiallyConsistent => Ordering::Sequential,
    })
}

fn flags(inst: Val, opcode: LLVMOpcode) -> Flags {
    match opcode {
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl => {
            Flags::NO_SIGNED_WRAP.when(inst.no_signed_wrap()) | Flags::NO_UNSIGNED_WRAP.when(inst.no_unsigned_wrap())
        }
        LLVMOr => Flags::DISJOINT.when(inst.is_disjoint()),
        LLVMGetElementPtr => Flags::IN_BOUNDS.when(inst.is_in_bounds()),
        LLVMLoad | LLVMStore => Flags::VOLATILE.when(inst.is_volatile()),
        _ if inst.takes_fast_math() => Flags(inst.fast_math() as u16),
        _ => Flags::NONE,
    }
}

impl<'c> BodyImporter<'_, 'c> {
    pub(super) fn instruction(&mut self, inst: Val<'c>, ty: TypeId, name: Name) -> Result<Option<Value>> {
        let opcode = inst.opcode();
        (self.b.origin, self.b.flags) = (Origin { name, ..Origin::default() }, flags(inst, opcode));
        let (mut decorations, mut tbaa) = (None, None);
        if inst.has_metadata() {
            self.b.origin.location = self.importer.location(&mut self.b, inst).into();
            let is_access = matches!(opcode, LLVMLoad | LLVMStore);
            self.b.flags = self.b.flags
                | Flags::NON_TEMPORAL.when(is_access && inst.metadata(self.importer.kinds.non_temporal).is_some());
            decorations = inst.metadata(self.importer.kinds.decorations);
            if is_access {
                tbaa = inst.metadata(self.importer.kinds.tbaa);
            }
        }
        let value = match opcode {
            LLVMCall => self.call(inst, ty)?,
            LLVMInvoke => {
                let result = self.call(inst, ty)?;
                self.b.jump(self.block(inst.successor(0)));
                result
            }
            LLVMBr | LLVMSwitch | LLVMIndirectBr | LLVMCallBr => Some(self.branch(inst, opcode, ty)?),
            _ => Some(self.operation(inst, opcode, ty)?),
        };
        if let (Some(tag), Some(access)) = (tbaa, value.and_then(Value::as_inst)) {
            self.importer.hints.read_tbaa(&mut self.b, access, tag);
        }
        if let (Some(node), Some(value)) = (decorations, value) {
            let decorations = self.importer.metadata(&mut self.b, node)?.decorations();
            decorations.into_iter().for_each(|decoration| self.b.decorate(value, decoration));
        }
        Ok(value)
    }

    fn operands(&mut self, inst: Val<'c>, count: u32) -> Result<Args> {
        let mut args = Args::new();
        for index in 0..count {
            args.push(self.operand(inst, index)?);
        }
        Ok(args)
    }

    /// Why an instruction that computes with, or stores, a type that devices lack cannot be compiled.
    fn foreign_use(&self, inst: Val<'c>, opcode: LLVMOpcode) -> Option<&'static str> {
        let mut types = (0..inst.operand_count()).map(|index| inst.operand(index).ty()).chain([inst.ty()]);
        match opcode {
            _ if !self.importer.has_foreign_types => None,
            LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem | LLVMFNeg | LLVMFCmp | LLVMFPTrunc | LLVMFPExt
            | LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP | LLVMAtomicRMW | LLVMCall => types
                .any(|ty| foreign_float_bits(ty).is_some())
                .then_some("devices compute only with half, float and double, not with bfloat or wider floats"),
            LLVMLoad | LLVMStore => {
                let moved = if opcode == LLVMLoad { inst.ty() } else { inst.operand(0).ty() };
                self.importer
                    .is_odd_pointer(&self.b, moved)
                    .then_some("a pointer in memory must be as wide as one in address space 0")
            }
            _ => None,
        }
    }

    fn operation(&mut self, inst: Val<'c>, opcode: LLVMOpcode, ty: TypeId) -> Result<Value> {
        if opcode == LLVMPHI {
            let phi = self.b.phi(ty, &[]);
            self.phis.push((inst, phi));
            return Ok(phi);
        }
        let mut args = self.operands(inst, inst.operand_count())?;
        if let Some(why) = self.foreign_use(inst, opcode) {
            return Ok(self.unsupported(why, ty, &args));
        }
        let lane = |this: &Self, index: Value| {
            let lanes = this.b.types.lanes(this.b.ty(args[0]));
            this.b.as_bits(index).map(|lane| if lane < lanes.into() { lane as u32 } else { 0 })
        };
        let op = match opcode {
            LLVMFreeze => return Ok(args[0]),
            LLVMBitCast | LLVMAddrSpaceCast if self.b.ty(args[0]) == ty => return Ok(args[0]),
            LLVMIntToPtr if let Some(source) = self.importer.round_trip_source(inst) => {
                let pointer = self.value(source)?;
                return Ok(self.b.cast(CastOp::Space, pointer, ty));
            }
            LLVMICmp => Op::ICmp(INT_PREDICATES[inst.int_predicate() as usize - LLVMIntPredicate::LLVMIntEQ as usize]),
            LLVMFCmp => match inst.float_predicate() {
                LLVMRealPredicate::LLVMRealPredicateFalse => return Ok(self.b.int(ty, 0)),
                LLVMRealPredicate::LLVMRealPredicateTrue => return Ok(self.b.int(ty, 1)),
                predicate => Op::FCmp(FLOAT_PREDICATES[predicate as usize - 1]),
            },
            LLVMExtractElement if let Some(lane) = lane(self, args[1]) => return Ok(self.b.extract(args[0], lane)),
            LLVMInsertElement if let Some(lane) = lane(self, args[2]) => {
                return Ok(self.b.insert(args[0], lane, args[1]));
            }
            LLVMShuffleVector => Op::Shuffle(inst.shuffle_mask()),
            LLVMExtractValue if let &[index] = inst.path() => return Ok(self.b.extract(args[0], index)),
            LLVMExtractValue => Op::Extract(inst.path().into()),
            LLVMInsertValue => Op::Insert(inst.path().into()),
            LLVMGetElementPtr => {
                let (mut offset, mut args) = self.importer.address(&mut self.b, inst, &args)?;
                if offset.spelled.is_none() {
                    factor(&self.b, &mut offset, &mut args);
                }
                return Ok(self.b.emit(Op::Offset(Box::new(offset)), ty, &args));
            }
            LLVMAlloca => return self.alloca(inst, ty, args[0]),
            LLVMLoad => self.atomic(inst, AtomicOp::Load).unwrap_or(Op::Load { align: inst.align() }),
            LLVMStore => {
                args.swap(0, 1);
                self.atomic(inst, AtomicOp::Store).unwrap_or(Op::Store { align: inst.align() })
            }
            LLVMAtomicRMW if let Some(op) = self.atomic(inst, ATOMIC_OPS[inst.atomic_op() as usize]) => op,
            LLVMAtomicCmpXchg => return Ok(self.compare_exchange(inst, ty, &args)),
            LLVMFence => Op::Fence(ordering(inst.ordering()).unwrap_or(Ordering::Sequential), self.scope(inst)),
            LLVMRet => Op::Return,
            LLVMUnreachable => Op::Unreachable,
            LLVMVAArg => Op::unsupported("a variadic function cannot be defined on a device"),
            LLVMResume => {
                self.unsupported("exceptions cannot be thrown on a device", ty, &[]);
                return Ok(self.b.emit(Op::Unreachable, ty, &[]));
            }
            _ => match plain_op(opcode) {
                Some(op) => op,
                None => return Err(crate::Diagnostic::new(format!("`{}` has no meaning on a device", inst.printed()))),
            },
        };
        Ok(self.b.emit(op, ty, &args))
    }

    fn scope(&self, inst: Val<'c>) -> Scope {
        self.importer.scopes.iter().find(|(id, _)| *id == inst.sync_scope()).map_or(Scope::System, |&(_, scope)| scope)
    }

    fn atomic(&self, inst: Val<'c>, op: AtomicOp) -> Option<Op> {
        ordering(inst.ordering()).map(|ordering| Op::Atomic(op, ordering, self.scope(inst)))
    }

    fn compare_exchange(&mut self, inst: Val<'c>, ty: TypeId, args: &[Value]) -> Value {
        let strongest = match [inst.success_ordering(), inst.failure_ordering()].map(ordering) {
            [Some(Ordering::Release), Some(Ordering::Acquire)] => Ordering::AcquireRelease,
            [success, failure] => success.max(failure).unwrap_or(Ordering::Relaxed),
        };
        let old =
            self.b.emit(Op::Atomic(AtomicOp::CompareExchange, strongest, self.scope(inst)), self.b.ty(args[1]), args);
        let swapped = self.b.icmp(IntPredicate::Eq, old, args[1]);
        self.b.emit(Op::Construct, ty, &[old, swapped])
    }

    fn alloca(&mut self, inst: Val<'c>, ty: TypeId, count: Value) -> Result<Value> {
        let (element, align) = (self.importer.ty(&mut self.b, inst.allocated_type())?, inst.align());
        let pointer = self.b.types.ptr(Space::FUNCTION);
        let variable = match self.b.as_bits(count) {
            Some(count) => {
                within(
                    count.saturating_mul(self.b.types.size(element).max(1)),
                    limits::TYPE_BYTES - 1,
                    "an alloca's size in bytes",
                )?;
                let held = if count == 1 { element } else { self.b.types.array(element, count) };
                self.b.alloca_as(pointer, held, align)
            }
            None => self.b.emit(Op::Alloca { ty: element, align }, pointer, &[count]),
        };
        if self.b.block != self.b.body.order[0] {
            self.late_allocas.push((self.b.block, variable));
        }
        self.b.origin.name = Name::NONE;
        Ok(self.b.cast(CastOp::Space, variable, ty))
    }

    fn call(&mut self, inst: Val<'c>, ty: TypeId) -> Result<Option<Value>> {
        let called = inst.callee();
        let function = called.as_function();
        let name = function.filter(|function| function.is_declaration()).map_or(&[][..], Val::name);
        let is_intrinsic = name.starts_with(b"llvm.");
        if inst.operand_count() > inst.argument_count() + 1
            && let Some(home) = inst.operand(inst.argument_count()).token_block()
        {
            let (block, home) = (self.b.block, self.block(home));
            self.b.body.blocks[block].converges_in.get_or_insert(home);
        }
        if is_intrinsic && HINTS.iter().any(|hint| name.starts_with(hint)) {
            return Ok(None);
        }
        let mut args = self.operands(inst, inst.argument_count())?;
        let op = match function {
            None if called.kind() == LLVMValueKind::LLVMInlineAsmValueKind => {
                // An empty statement with no result only holds back an optimiser.
                if ty == TypeId::VOID && called.assembly().is_empty() {
                    return Ok(None);
                }
                Op::unsupported("inline assembly has no meaning in SPIR-V")
            }
            None => {
                args.insert(0, self.value(called)?);
                Op::CallIndirect
            }
            Some(function) if function.value_type() != inst.call_type() => Op::unsupported(format!(
                "{} is called with another type than its own",
                crate::symbol(&super::text(function.name()))
            )),
            Some(_) if is_intrinsic && let Some(op) = self.memory_intrinsic(inst, name, &mut args) => op,
            Some(function)
                if function.is_declaration()
                    && let Some(why) = self.foreign_use(inst, LLVMCall) =>
            {
                Op::unsupported(why)
            }
            Some(function) => {
                self.restores_stack |= is_intrinsic && name.starts_with(b"llvm.stackrestore");
                Op::Call(self.importer.function(&mut self.b, function)?)
            }
        };
        Ok(Some(self.b.emit(op, ty, &args)))
    }

    fn memory_intrinsic(&mut self, inst: Val<'c>, name: &[u8], args: &mut Args) -> Option<Op> {
        let is = |prefix: &str| name.starts_with(prefix.as_bytes());
        let align = |position| inst.argument_number(position, self.importer.attributes.align).unwrap_or(1) as u32;
        let op = if is("llvm.memcpy.") || is("llvm.memmove.") {
            Op::MemCopy { align: align(0), source_align: align(1) }
        } else if is("llvm.memset.") {
            Op::MemSet { align: align(0) }
        } else {
            return None;
        };
        let is_volatile = args.pop().is_some_and(|last| last == self.b.bool(true));
        self.b.flags = Flags::OVERLAP.when(is("llvm.memmove.")) | Flags::VOLATILE.when(is_volatile);
        Some(op)
    }

    fn branch(&mut self, inst: Val<'c>, opcode: LLVMOpcode, ty: TypeId) -> Result<Value> {
        let mut targets: smallvec::SmallVec<[BlockId; 4]> =
            (0..inst.successor_count()).map(|index| self.block(inst.successor(index))).collect();
        let mut result = self.b.undef(ty);
        let (op, args) = match (opcode, &targets[..]) {
            (LLVMBr, &[target]) => (Op::Jump(target), Args::new()),
            (LLVMBr, &[if_true, if_false]) => (Op::Branch([if_true, if_false]), self.operands(inst, 1)?),
            (_, []) => (Op::Unreachable, Args::new()),
            (LLVMSwitch, _) => {
                let mut args = self.operands(inst, 1)?;
                for index in 1..inst.successor_count() {
                    args.push(self.value(inst.case_value(index))?);
                }
                (Op::Switch(targets[..].into()), args)
            }
            // A block's address is a number, so a computed goto is a switch.
            _ => {
                let selector = if opcode == LLVMIndirectBr {
                    let address = self.operand(inst, 0)?;
                    self.b.cast(CastOp::PtrToInt, address, TypeId::I32)
                } else {
                    result = self.unsupported("inline assembly has no meaning in SPIR-V", ty, &[]);
                    self.b.u32(0)
                };
                let mut cases: Vec<_> = (0..)
                    .zip(&targets)
                    .map(|(index, &target)| (self.importer.label(inst.successor(index)), target))
                    .collect();
                cases.sort_unstable();
                cases.dedup();
                targets = cases.iter().map(|case| case.1).collect();
                let labels = cases[1..].iter().map(|case| self.b.u32(case.0));
                (Op::Switch(targets[..].into()), [selector].into_iter().chain(labels).collect())
            }
        };
        self.b.emit(op, TypeId::VOID, &args);
        Ok(result)
    }
}

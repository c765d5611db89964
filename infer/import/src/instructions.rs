//! Imports one instruction. `calls` and `branches` have those that leave the function or the block.

use spv_infer_ir::limits::within;
use spv_infer_ir::*;

use crate::addresses::GepOffset;
use crate::body::BodyImporter;
use crate::llvm::LLVMAtomicOrdering::*;
use crate::llvm::LLVMOpcode::*;
use crate::llvm::is_branch;
use crate::llvm::*;
use crate::types::foreign_float_bits;

/// The operations that are told by their opcode alone.
#[inline]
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
pub const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};
pub const FLOAT_PREDICATES: [FloatPredicate; 14] = {
    use FloatPredicate::*;
    [Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une]
};
const ATOMIC_OPS: [AtomicOp; 23] = {
    use AtomicOp::*;
    [
        Exchange, Add, Sub, And, Nand, Or, Xor, SMax, SMin, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap,
        USubCond, USubSat, FMaximum, FMinimum, FMax, FMin,
    ]
};

/// `None` for an access that is not atomic.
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

/// `None` for the two predicates that do not depend on the operands.
fn float_comparison(inst: LlvmInst) -> Option<Op> {
    let position = (inst.float_predicate() as usize).checked_sub(LLVMRealPredicate::LLVMRealOEQ as usize)?;
    FLOAT_PREDICATES.get(position).copied().map(Op::FCmp)
}

#[inline]
fn flags(inst: LlvmInst, is_fast_math: bool) -> Flags {
    match inst.opcode() {
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl => {
            Flags::NO_SIGNED_WRAP.when(inst.no_signed_wrap()) | Flags::NO_UNSIGNED_WRAP.when(inst.no_unsigned_wrap())
        }
        LLVMSIToFP | LLVMUIToFP | LLVMFPToSI | LLVMFPToUI => Flags::FAST.when(is_fast_math),
        LLVMOr => Flags::DISJOINT.when(inst.is_disjoint()),
        LLVMGetElementPtr => Flags::IN_BOUNDS.when(inst.is_in_bounds()),
        LLVMLoad | LLVMStore => Flags::VOLATILE.when(inst.is_volatile()),
        _ => match inst.fast_math() {
            Some(_) if is_fast_math && !is_constrained(inst) => Flags::FAST,
            written => Flags(written.unwrap_or(0)),
        },
    }
}

/// Whether it is arithmetic in which the source has asked for one way of rounding.
fn is_constrained(inst: LlvmInst) -> bool {
    inst.opcode() == LLVMCall && inst.callee().name().starts_with(b"llvm.experimental.constrained.")
}

impl<'c> BodyImporter<'_, 'c> {
    /// Returns the value that stands for the instruction, or `None` if it is dropped.
    pub(super) fn instruction(&mut self, inst: LlvmInst<'c>, ty: TypeId, name: Name) -> Result<Option<Value>> {
        self.b.origin = Origin { name, ..Origin::default() };
        self.b.flags = flags(inst, self.importer.is_fast_math);
        let mut decorations = None;
        let mut tbaa = None;
        if inst.has_metadata() {
            self.b.origin.location = self.importer.location(&mut self.b, inst).into();
            let kinds = &self.importer.kinds;
            decorations = kinds.decorations.and_then(|kind| inst.metadata(kind));
            if matches!(inst.opcode(), LLVMLoad | LLVMStore) {
                self.b.flags = self.b.flags | Flags::NON_TEMPORAL.when(inst.metadata(kinds.non_temporal).is_some());
                tbaa = inst.metadata(kinds.tbaa);
            }
        }
        if matches!(inst.opcode(), LLVMFDiv | LLVMCall) && self.b.types.is_float(ty) {
            let is_excused = self.b.flags.has(Flags::APPROXIMATE)
                || inst.opcode() == LLVMFDiv && self.b.flags.has(Flags::RECIPROCAL)
                || inst.metadata(self.importer.kinds.float_accuracy).is_some();
            self.b.flags = self.b.flags | Flags::CORRECTLY_ROUNDED.when(!is_excused);
        }
        let value = match inst.opcode() {
            LLVMCall => self.call(inst, ty)?,
            LLVMInvoke => {
                let result = self.call(inst, ty)?;
                let [normal, unwind] = [0, 1].map(|index| self.block(inst.successor(index)));
                if self.successor_count(inst) == 1 {
                    self.b.jump(normal);
                } else {
                    self.b.origin.name = Name::NONE;
                    let returns = self.b.undef(TypeId::BOOL);
                    self.b.emit(Op::Branch([normal, unwind]), TypeId::VOID, &[returns]);
                }
                result
            }
            opcode if is_branch(opcode) || matches!(opcode, LLVMSwitch | LLVMIndirectBr | LLVMCallBr) => {
                Some(self.branch(inst, ty)?)
            }
            // A phi's operands may not have been imported yet.
            LLVMPHI => {
                let phi = self.b.phi(ty, &[]);
                self.phis.push((inst, phi));
                Some(phi)
            }
            _ => Some(self.operation(inst, ty)?),
        };
        let Some(value) = value else { return Ok(None) };
        if let (Some(tag), Some(access)) = (tbaa, value.as_inst()) {
            self.importer.hints.read_tbaa(&mut self.b, access, tag);
        }
        if let Some(node) = decorations {
            for decoration in self.importer.metadata(&mut self.b, node)?.decorations() {
                self.b.decorate(value, decoration);
            }
        }
        Ok(Some(value))
    }

    /// Why the instruction cannot be compiled, if it computes with, or stores, a type that devices lack.
    #[inline]
    pub(super) fn foreign_use(&self, inst: LlvmInst<'c>) -> Option<&'static str> {
        if self.importer.has_foreign_types { self.find_foreign_use(inst) } else { None }
    }

    /// A `bitcast` between pointers and a byte type, which is imported as an integer.
    fn cast_bytes(&mut self, value: Value, to: TypeId) -> Value {
        let b = &mut self.b;
        let gives_pointers = b.types.has_pointers(to);
        let pointers = if gives_pointers { to } else { b.ty(value) };
        let addresses = b.int_lanes(pointers, b.types.data_layout.pointer_bits);
        if gives_pointers {
            let address = b.bitcast(value, addresses);
            return b.cast(CastOp::IntToPtr, address, to);
        }
        let address = b.cast(CastOp::PtrToInt, value, addresses);
        b.bitcast(address, to)
    }

    #[cold]
    fn find_foreign_use(&self, inst: LlvmInst<'c>) -> Option<&'static str> {
        match inst.opcode() {
            LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem | LLVMFNeg | LLVMFCmp | LLVMFPTrunc | LLVMFPExt
            | LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP | LLVMAtomicRMW | LLVMCall | LLVMInvoke => {
                let mut types = inst.operands().map(Val::ty).chain([inst.ty()]);
                let is_foreign = types.any(|ty| foreign_float_bits(ty).is_some());
                is_foreign.then_some(
                    "devices compute only with half, float and double, not with bfloat or wider floats \
                     (on x86, clang's -mlong-double-64 makes `long double` a double)",
                )
            }
            _ => {
                let is_foreign = self.importer.is_odd_pointer(&self.b, inst.accessed_type()?);
                is_foreign.then_some("a pointer in memory must be as wide as one in address space 0")
            }
        }
    }

    fn operation(&mut self, inst: LlvmInst<'c>, ty: TypeId) -> Result<Value> {
        let mut args = self.values(inst.operands())?;
        if let Some(why) = self.foreign_use(inst) {
            let op = if inst.opcode() == LLVMFCmp { float_comparison(inst) } else { plain_op(inst.opcode()) };
            let exact = if inst.opcode() == LLVMAtomicRMW {
                let atomic = self.atomic(inst, ATOMIC_OPS[inst.atomic_op() as usize]);
                atomic.and_then(|atomic| self.atomic_through_float(inst, atomic, &args))
            } else {
                op.and_then(|op| self.through_float(inst, op, ty, &args))
            };
            return Ok(exact.unwrap_or_else(|| self.unsupported(why, ty, &args)));
        }
        let op = match (inst.opcode(), &args[..]) {
            // `undef` and `poison` are compiled as zero, so every value is frozen already.
            (LLVMFreeze, &[value]) => return Ok(value),
            (LLVMBitCast | LLVMAddrSpaceCast, &[value]) if self.b.ty(value) == ty => return Ok(value),
            (LLVMBitCast, &[value]) if self.b.types.has_pointers(ty) != self.b.types.has_pointers(self.b.ty(value)) => {
                return Ok(self.cast_bytes(value, ty));
            }
            (LLVMIntToPtr, _) if let Some(source) = self.importer.round_trip_source(inst.as_value()) => {
                let pointer = self.value(source)?;
                return Ok(self.b.cast(CastOp::Space, pointer, ty));
            }
            (LLVMICmp, _) => {
                Op::ICmp(INT_PREDICATES[inst.int_predicate() as usize - LLVMIntPredicate::LLVMIntEQ as usize])
            }
            (LLVMFCmp, _) if let Some(op) = float_comparison(inst) => op,
            (LLVMFCmp, _) => {
                let is_true = inst.float_predicate() == LLVMRealPredicate::LLVMRealPredicateTrue;
                return Ok(self.b.int(ty, is_true.into()));
            }
            (LLVMExtractElement, &[vector, index]) if let Some(lane) = self.constant_lane(vector, index) => {
                return Ok(self.b.extract(vector, lane));
            }
            (LLVMInsertElement, &[vector, value, index]) if let Some(lane) = self.constant_lane(vector, index) => {
                return Ok(self.b.insert(vector, lane, value));
            }
            (LLVMShuffleVector, _) => Op::Shuffle(inst.shuffle_mask()),
            (LLVMExtractValue, &[composite]) if let &[index] = inst.path() => {
                return Ok(self.b.extract(composite, index));
            }
            (LLVMExtractValue, _) => Op::Extract(inst.path().into()),
            (LLVMInsertValue, _) => Op::Insert(inst.path().into()),
            (LLVMGetElementPtr, operands) => {
                let source = self.importer.ty(&mut self.b, inst.source_type())?;
                let mut address = GepOffset::of_gep(&self.b, source, operands);
                if source == TypeId::I8 {
                    address.factor(&self.b);
                }
                return Ok(self.b.emit(Op::Offset(Box::new(address.offset)), ty, &address.args));
            }
            (LLVMAlloca, &[count]) => return self.alloca(inst, ty, count),
            (LLVMLoad, _) => self.atomic(inst, AtomicOp::Load).unwrap_or(Op::Load { align: inst.align() }),
            (LLVMStore, _) => {
                // LLVM has the value first. Here the pointer is, as in every other access.
                args.swap(0, 1);
                self.atomic(inst, AtomicOp::Store).unwrap_or(Op::Store { align: inst.align() })
            }
            (LLVMAtomicRMW, _) if let Some(op) = self.atomic(inst, ATOMIC_OPS[inst.atomic_op() as usize]) => op,
            (LLVMAtomicCmpXchg, &[pointer, expected, new]) => {
                return Ok(self.compare_exchange(inst, ty, [pointer, expected, new]));
            }
            (LLVMFence, _) => Op::Fence(ordering(inst.ordering()).unwrap_or(Ordering::Sequential), self.scope(inst)),
            (LLVMRet, _) => Op::Return,
            (LLVMUnreachable, _) => Op::Unreachable,
            (LLVMVAArg, _) => Op::Call(self.declare("llvm.va_arg", &args, ty)),
            (LLVMLandingPad, _) => Op::unsupported("exceptions cannot be caught on a device"),
            (LLVMResume, _) => {
                self.unsupported("exceptions cannot be thrown on a device", ty, &[]);
                return Ok(self.b.emit(Op::Unreachable, ty, &[]));
            }
            (opcode, _) if let Some(op) = plain_op(opcode) => op,
            _ => return Err(Diagnostic::new(format!("`{}` has no meaning on a device", inst.as_value().printed()))),
        };
        Ok(self.b.emit(op, ty, &args))
    }

    /// The lane that a constant index names. One past the last gives poison, for which any lane will do.
    fn constant_lane(&self, vector: Value, index: Value) -> Option<u32> {
        let lane = self.b.as_bits(index)?;
        Some(if lane < self.b.types.lanes(self.b.ty(vector)).into() { lane as u32 } else { 0 })
    }

    /// A scope that is not known by name is taken to be the widest, which is always safe.
    fn scope(&self, inst: LlvmInst<'c>) -> Scope {
        let number = inst.sync_scope();
        self.importer.scopes.iter().find(|(known, _)| *known == number).map_or(Scope::System, |&(_, scope)| scope)
    }

    fn atomic(&self, inst: LlvmInst<'c>, op: AtomicOp) -> Option<Op> {
        ordering(inst.ordering()).map(|ordering| Op::Atomic(op, ordering, self.scope(inst)))
    }

    /// Our instruction has one ordering, and gives only the old value. LLVM's also says whether it swapped.
    fn compare_exchange(&mut self, inst: LlvmInst<'c>, ty: TypeId, args: [Value; 3]) -> Value {
        let strongest = match [inst.success_ordering(), inst.failure_ordering()].map(ordering) {
            [Some(Ordering::Release), Some(Ordering::Acquire)] => Ordering::AcquireRelease,
            [success, failure] => success.max(failure).unwrap_or(Ordering::Relaxed),
        };
        let [_, expected, _] = args;
        let op = Op::Atomic(AtomicOp::CompareExchange, strongest, self.scope(inst));
        let old = self.b.emit(op, self.b.ty(expected), &args);
        let swapped = self.b.icmp(IntPredicate::Eq, old, expected);
        self.b.emit(Op::Construct, ty, &[old, swapped])
    }

    /// A variable is always in the function's space, and is cast to the one that the input has for it.
    fn alloca(&mut self, inst: LlvmInst<'c>, ty: TypeId, count: Value) -> Result<Value> {
        let element = self.importer.ty(&mut self.b, inst.allocated_type())?;
        let align = inst.align();
        let pointer = self.b.types.ptr(Space::FUNCTION);
        let variable = match self.b.as_bits(count) {
            Some(count) => {
                let bytes = count.saturating_mul(self.b.types.size(element).max(1));
                within(bytes, limits::TYPE_BYTES - 1, "an alloca's size in bytes")?;
                let held = if count == 1 { element } else { self.b.types.array(element, count) };
                if self.b.block == self.b.body.order[0] {
                    self.b.alloca_as(pointer, held, align)
                } else {
                    let late = self.b.emit(Op::Alloca { ty: held, align }, pointer, &[]);
                    self.late_allocas.push((self.b.block, late.as_inst().expect("an alloca is an instruction")));
                    late
                }
            }
            None => self.b.emit(Op::Alloca { ty: element, align }, pointer, &[count]),
        };
        // The name stays with the variable, and not with the cast.
        self.b.origin.name = Name::NONE;
        Ok(self.b.cast(CastOp::Space, variable, ty))
    }
}

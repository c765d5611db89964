//! Read-only handles to LLVM's blocks and instructions.
//!
//! Import spends most of its time here. An [`LlvmInst`] keeps its opcode beside the handle, so that checking that
//! an accessor applies costs a comparison and no call into LLVM.

use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMRealPredicate};
use thin_vec::ThinVec;

use super::raw::{accessors, exists, siblings, truth};
use super::releases::is_branch;
use super::values::{text_in, type_in};
use super::{AttributeSlot, Bb, Ty, Val};

impl<'c> Bb<'c> {
    accessors! {
        where |_block| true => {
            terminator -> LlvmInst<'c> = LLVMGetBasicBlockTerminator |> LlvmInst::new;
            as_value -> Val<'c> = LLVMBasicBlockAsValue |> Val::new;
        }
    }

    #[inline]
    pub fn instructions(self) -> impl Iterator<Item = LlvmInst<'c>> {
        // SAFETY: a block lists instructions, and none is deleted while the module is borrowed.
        unsafe { siblings(LLVMGetFirstInstruction(self.raw), LLVMGetNextInstruction, LlvmInst::new) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LlvmInst<'c> {
    value: Val<'c>,
    opcode: LLVMOpcode,
}

impl<'c> LlvmInst<'c> {
    /// # Safety
    /// `raw` must be null, which panics, or an instruction that stays valid for `'c`.
    #[inline(always)]
    pub(super) unsafe fn new(raw: LLVMValueRef) -> Self {
        // SAFETY: the caller promises it, and a null has panicked before its opcode is read.
        unsafe { Self { value: Val::new(raw), opcode: LLVMGetInstructionOpcode(raw) } }
    }

    #[inline]
    pub(super) fn raw(self) -> LLVMValueRef {
        self.value.raw()
    }

    #[inline]
    pub fn as_value(self) -> Val<'c> {
        self.value
    }

    #[inline]
    pub fn opcode(self) -> LLVMOpcode {
        self.opcode
    }

    #[inline]
    pub fn ty(self) -> Ty<'c> {
        self.value.ty()
    }

    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self.opcode, LLVMCall | LLVMInvoke | LLVMCallBr)
    }

    #[inline]
    fn is_terminator(self) -> bool {
        is_branch(self.opcode)
            || matches!(self.opcode, LLVMRet | LLVMSwitch | LLVMIndirectBr | LLVMUnreachable | LLVMCallBr)
            || matches!(self.opcode, LLVMInvoke | LLVMResume | LLVMCleanupRet | LLVMCatchRet | LLVMCatchSwitch)
    }

    /// LLVM's bits for the fast-math flags, if the instruction can have any.
    #[inline]
    pub fn fast_math(self) -> Option<u32> {
        let may_have_any = match self.opcode {
            LLVMFNeg | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem | LLVMFCmp | LLVMFPTrunc | LLVMFPExt => {
                true
            }
            // SAFETY: any value may be tested. These pass if their type is a float's.
            LLVMPHI | LLVMSelect | LLVMCall => truth(unsafe { LLVMCanValueUseFastMathFlags(self.raw()) }),
            _ => false,
        };
        // SAFETY: the call is made only on what LLVM counts as floating-point arithmetic.
        may_have_any.then(|| unsafe { LLVMGetFastMathFlags(self.raw()) })
    }

    accessors! {
        where |_inst| true => {
            block -> Bb<'c> = LLVMGetInstructionParent |> Bb::new;
            operand_count -> u32 = LLVMGetNumOperands |> i32::cast_unsigned;
            operand[index < operand_count] -> Val<'c> = LLVMGetOperand |> Val::new;
            is_atomic -> bool = LLVMIsAtomic |> truth;
            has_metadata -> bool = LLVMHasMetadata |> truth;
        }
        where |inst| matches!(inst.opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl) => {
            no_signed_wrap -> bool = LLVMGetNSW |> truth;
            no_unsigned_wrap -> bool = LLVMGetNUW |> truth;
        }
        where |inst| inst.opcode == LLVMOr => {
            is_disjoint -> bool = LLVMGetIsDisjoint |> truth;
        }
        where |inst| inst.opcode == LLVMICmp => {
            int_predicate -> LLVMIntPredicate = LLVMGetICmpPredicate;
        }
        where |inst| inst.opcode == LLVMFCmp => {
            float_predicate -> LLVMRealPredicate = LLVMGetFCmpPredicate;
        }
        where |inst| inst.opcode == LLVMAlloca => {
            allocated_type -> Ty<'c> = LLVMGetAllocatedType |> Ty::new;
        }
        where |inst| inst.opcode == LLVMGetElementPtr => {
            source_type -> Ty<'c> = LLVMGetGEPSourceElementType |> Ty::new;
            is_in_bounds -> bool = LLVMIsInBounds |> truth;
        }
        where |inst| matches!(inst.opcode, LLVMAlloca | LLVMLoad | LLVMStore) => {
            align -> u32 = LLVMGetAlignment;
        }
        where |inst| matches!(inst.opcode, LLVMLoad | LLVMStore) => {
            is_volatile -> bool = LLVMGetVolatile |> truth;
        }
        where |inst| matches!(inst.opcode, LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMFence) => {
            ordering -> LLVMAtomicOrdering = LLVMGetOrdering;
        }
        where |inst| inst.opcode == LLVMAtomicCmpXchg => {
            success_ordering -> LLVMAtomicOrdering = LLVMGetCmpXchgSuccessOrdering;
            failure_ordering -> LLVMAtomicOrdering = LLVMGetCmpXchgFailureOrdering;
        }
        where |inst| inst.opcode == LLVMAtomicRMW => {
            atomic_op -> LLVMAtomicRMWBinOp = LLVMGetAtomicRMWBinOp;
        }
        where |inst| inst.is_atomic() => {
            sync_scope -> u32 = LLVMGetAtomicSyncScopeID;
        }
        where |inst| inst.is_call() => {
            callee -> Val<'c> = LLVMGetCalledValue |> Val::new;
            call_type -> Ty<'c> = LLVMGetCalledFunctionType |> Ty::new;
            calling_convention -> u32 = LLVMGetInstructionCallConv;
            argument_count -> u32 = LLVMGetNumArgOperands;
        }
        where |inst| inst.opcode == LLVMPHI => {
            incoming_count -> u32 = LLVMCountIncoming;
            incoming_block[index < incoming_count] -> Bb<'c> = LLVMGetIncomingBlock |> Bb::new;
        }
        where |inst| inst.is_terminator() => {
            successor_count -> u32 = LLVMGetNumSuccessors;
            successor[index < successor_count] -> Bb<'c> = LLVMGetSuccessor |> Bb::new;
        }
    }

    /// The operands in order. This counts them once, where `operand` does so each time.
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Val<'c>> {
        // SAFETY: each index is below the count.
        (0..self.operand_count()).map(move |index| unsafe { Val::new(LLVMGetOperand(self.raw(), index)) })
    }

    /// What a load gives, or a store writes.
    pub fn accessed_type(self) -> Option<Ty<'c>> {
        match self.opcode {
            LLVMLoad => Some(self.ty()),
            LLVMStore => Some(self.operand(0).ty()),
            _ => None,
        }
    }

    /// The constant that takes a `switch` to a successor. Successor 0 is the default, and has none.
    pub fn case_value(self, successor: u32) -> Val<'c> {
        assert!(self.opcode == LLVMSwitch && (1..self.successor_count()).contains(&successor));
        // SAFETY: the switch has such a case.
        unsafe { Val::new(LLVMGetSwitchCaseValue(self.raw(), successor)) }
    }

    /// The attached node of a kind that `LlvmModule::metadata_kind` gave.
    #[inline]
    pub fn metadata(self, kind: u32) -> Option<Val<'c>> {
        // SAFETY: any instruction may be asked for any kind, and the node belongs to the context.
        unsafe { Val::optional(LLVMGetMetadata(self.raw(), kind)) }
    }

    /// The number in an attribute such as `align 4`, on an argument of a call.
    pub fn argument_number(self, position: u32, kind: u32) -> Option<u64> {
        self.attribute_number(AttributeSlot::Param(position), kind)
    }

    /// The number in an attribute such as `memory(none)`, on a call as a whole.
    pub fn function_number(self, kind: u32) -> Option<u64> {
        self.attribute_number(AttributeSlot::Function, kind)
    }

    /// An attribute with no number, such as `signext`, gives 0.
    fn attribute_number(self, slot: AttributeSlot, kind: u32) -> Option<u64> {
        assert!(self.is_call());
        // SAFETY: this is a call, and only an attribute that exists, and is of the numeric sort, is read.
        unsafe {
            let attribute = LLVMGetCallSiteEnumAttribute(self.raw(), slot.index(), kind);
            let is_numeric = exists(attribute) && truth(LLVMIsEnumAttribute(attribute));
            if is_numeric { Some(LLVMGetEnumAttributeValue(attribute)) } else { None }
        }
    }

    /// The value in a call's attribute `"key"="value"`.
    pub fn text_attribute(self, key: &str) -> Option<&'c [u8]> {
        assert!(self.is_call());
        let index = AttributeSlot::Function.index();
        // SAFETY: this is a call, and what is found by a string is null or a string attribute of its context.
        unsafe { text_in(LLVMGetCallSiteStringAttribute(self.raw(), index, key.as_ptr().cast(), key.len() as u32)) }
    }

    /// The type in an argument's attribute, such as `byval`.
    pub fn argument_type(self, position: u32, kind: u32) -> Option<Ty<'c>> {
        assert!(self.is_call());
        // SAFETY: this is a call, and LLVM gives null or an attribute of its context.
        unsafe { type_in(LLVMGetCallSiteEnumAttribute(self.raw(), AttributeSlot::Param(position).index(), kind)) }
    }

    /// The same, in an attribute of the result.
    pub fn result_type_attribute(self, kind: u32) -> Option<Ty<'c>> {
        assert!(self.is_call());
        // SAFETY: this is a call, and LLVM gives null or an attribute of its context.
        unsafe { type_in(LLVMGetCallSiteEnumAttribute(self.raw(), AttributeSlot::Result.index(), kind)) }
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    pub fn path(self) -> &'c [u32] {
        assert!(matches!(self.opcode, LLVMExtractValue | LLVMInsertValue));
        // SAFETY: such an instruction owns that many indices, and at least one.
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.raw()), LLVMGetNumIndices(self.raw()) as usize) }
    }

    /// An undefined lane is `u32::MAX`.
    pub fn shuffle_mask(self) -> ThinVec<u32> {
        assert!(self.opcode == LLVMShuffleVector);
        let raw = self.raw();
        // SAFETY: this is a shuffle, and each lane is below the count.
        unsafe { (0..LLVMGetNumMaskElements(raw)).map(|lane| LLVMGetMaskValue(raw, lane).cast_unsigned()).collect() }
    }
}

impl<'c> Val<'c> {
    #[inline]
    pub fn as_instruction(self) -> Option<LlvmInst<'c>> {
        // SAFETY: any value may be tested, and what passes the test is an instruction.
        unsafe { if exists(LLVMIsAInstruction(self.raw)) { Some(LlvmInst::new(self.raw)) } else { None } }
    }

    pub fn blocks(self) -> impl Iterator<Item = Bb<'c>> {
        // SAFETY: this is a function, and no block is deleted while the module is borrowed.
        unsafe { siblings(LLVMGetFirstBasicBlock(self.raw_function()), LLVMGetNextBasicBlock, Bb::new) }
    }

    /// The instructions of all of a function's blocks.
    pub fn code(self) -> impl Iterator<Item = LlvmInst<'c>> {
        self.blocks().flat_map(Bb::instructions)
    }
}

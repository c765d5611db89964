//! Read-only handles to LLVM's values: globals, functions, constants and metadata.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use inkwell::llvm_sys::LLVMValueKind::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMAttributeRef, LLVMBasicBlockRef, LLVMUseRef, LLVMValueRef};
use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMInlineAsmDialect, LLVMLinkage, LLVMOpcode, LLVMTypeKind, LLVMValueKind,
};

use super::Ty;
use super::raw::{accessors, bytes, exists, handle, siblings, take_message, truth};

handle!(
    /// Any value. `LlvmInst` has the accessors that only instructions have.
    Val,
    LLVMValueRef
);

handle!(
    /// A basic block.
    Bb,
    LLVMBasicBlockRef
);

/// Where an attribute of a function or of a call sits.
#[derive(Clone, Copy)]
pub(crate) enum AttributeSlot {
    Function,
    Result,
    Param(u32),
}

/// A statement of inline assembly.
pub(crate) struct Assembly<'c> {
    pub text: &'c [u8],
    /// Its operands and what it clobbers, as in `=r,r,~{memory}`.
    pub constraints: &'c [u8],
    pub is_volatile: bool,
    /// Whether it has Intel's syntax, and not AT&T's.
    pub is_intel: bool,
}

impl AttributeSlot {
    pub(super) fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => 0,
            Self::Param(position) => position + 1,
        }
    }
}

impl<'c> Val<'c> {
    accessors! {
        where |_value| true => {
            /// A few rare constants have no kind in the C API, and give that of an instruction.
            kind -> LLVMValueKind = LLVMGetValueKind;
            ty -> Ty<'c> = LLVMTypeOf |> Ty::new;
            is_node -> bool = LLVMIsAMDNode |> exists;
            is_constant -> bool = LLVMIsAConstant |> exists;
            is_global_value -> bool = LLVMIsAGlobalValue |> exists;
        }
        where |value| value.is_global_value() => {
            value_type -> Ty<'c> = LLVMGlobalGetValueType |> Ty::new;
            linkage -> LLVMLinkage = LLVMGetLinkage;
            is_declaration -> bool = LLVMIsDeclaration |> truth;
        }
        where |value| value.kind() == LLVMGlobalVariableValueKind => {
            align -> u32 = LLVMGetAlignment;
            initializer -> Option<Self> = LLVMGetInitializer |> Self::optional;
            is_constant_global -> bool = LLVMIsGlobalConstant |> truth;
            is_externally_initialized -> bool = LLVMIsExternallyInitialized |> truth;
            is_thread_local -> bool = LLVMIsThreadLocal |> truth;
        }
        where |value| value.kind() == LLVMGlobalAliasValueKind => {
            aliasee -> Self = LLVMAliasGetAliasee |> Self::new;
        }
        where |value| value.kind() == LLVMFunctionValueKind => {
            calling_convention -> u32 = LLVMGetFunctionCallConv;
        }
        where |value| value.kind() == LLVMConstantExprValueKind => {
            constant_opcode -> LLVMOpcode = LLVMGetConstOpcode;
        }
        where |value| value.kind() == LLVMBlockAddressValueKind => {
            addressed_block -> Bb<'c> = LLVMGetBlockAddressBasicBlock |> Bb::new;
        }
        where |value| value.operator() == Some(LLVMOpcode::LLVMGetElementPtr) => {
            source_type -> Ty<'c> = LLVMGetGEPSourceElementType |> Ty::new;
        }
        where |value| value.is_constant() || value.as_instruction().is_some() => {
            operand_count -> u32 = LLVMGetNumOperands |> i32::cast_unsigned;
            operand[index < operand_count] -> Self = LLVMGetOperand |> Self::new;
        }
    }

    /// # Safety
    /// As for `new`.
    #[inline]
    pub(super) unsafe fn optional(raw: LLVMValueRef) -> Option<Self> {
        // SAFETY: the caller promises it.
        if raw.is_null() { None } else { Some(unsafe { Self::new(raw) }) }
    }

    #[inline]
    pub fn name(self) -> &'c [u8] {
        let mut length = 0;
        // SAFETY: any value may be asked for its name, and nothing renames one while the module is borrowed.
        unsafe {
            let start = LLVMGetValueName2(self.raw, &mut length);
            bytes(start, length)
        }
    }

    /// The opcode of an instruction or a constant expression. Any other value has none.
    #[inline]
    pub fn operator(self) -> Option<LLVMOpcode> {
        match self.as_instruction() {
            Some(inst) => Some(inst.opcode()),
            None if self.kind() == LLVMConstantExprValueKind => Some(self.constant_opcode()),
            None => None,
        }
    }

    /// The instruction or the constant of each use.
    pub fn users(self) -> impl Iterator<Item = Self> {
        /// # Safety
        /// `operand` must be a use.
        unsafe fn user<'c>(operand: LLVMUseRef) -> Val<'c> {
            // SAFETY: the caller promises it.
            unsafe { Val::new(LLVMGetUser(operand)) }
        }
        // A constant that has no operands, such as a number, keeps no list of its uses.
        assert!(self.is_global_value() || self.as_instruction().is_some() || self.operand_count() > 0);
        // SAFETY: the value lists its uses, and none is deleted while the module is borrowed.
        unsafe { siblings(LLVMGetFirstUse(self.raw), LLVMGetNextUse, user) }
    }

    /// As LLVM prints it. For an instruction this takes time in proportion to the module, so it is for refusals.
    pub fn printed(self) -> String {
        // SAFETY: any value may be printed, and the text is handed over.
        unsafe { take_message(LLVMPrintValueToString(self.raw)) }.trim_start().to_owned()
    }
}

/// # Safety
/// `attribute` must be null, or belong to a context that lives for `'c`.
pub(super) unsafe fn type_in<'c>(attribute: LLVMAttributeRef) -> Option<Ty<'c>> {
    // SAFETY: only an attribute that exists, and that holds a type, is asked for it.
    unsafe {
        (exists(attribute) && truth(LLVMIsTypeAttribute(attribute)))
            .then(|| Ty::new(LLVMGetTypeAttributeValue(attribute)))
    }
}

/// Functions and global variables.
impl<'c> Val<'c> {
    /// The function that this is, or is an alias of.
    pub fn as_function(self) -> Option<Self> {
        let mut value = self;
        loop {
            match value.kind() {
                LLVMFunctionValueKind => return Some(value),
                // LLVM's verifier refuses a cycle of aliases.
                LLVMGlobalAliasValueKind => value = value.aliasee(),
                _ => return None,
            }
        }
    }

    /// The section that a global variable is in. It is empty for the default one.
    pub fn section(self) -> &'c [u8] {
        assert!(self.kind() == LLVMGlobalVariableValueKind);
        // SAFETY: this is a global. The context owns the name, which ends in a zero.
        unsafe {
            let name = LLVMGetSection(self.raw);
            if name.is_null() { &[] } else { CStr::from_ptr(name).to_bytes() }
        }
    }

    pub(super) fn raw_function(self) -> LLVMValueRef {
        assert!(self.kind() == LLVMFunctionValueKind, "the value is not a function");
        self.raw
    }

    pub fn params(self) -> impl Iterator<Item = Self> {
        // SAFETY: this is a function, whose parameters never change.
        unsafe { siblings(LLVMGetFirstParam(self.raw_function()), LLVMGetNextParam, Self::new) }
    }

    /// Null if the function lacks the attribute.
    fn attribute(self, slot: AttributeSlot, kind: u32) -> LLVMAttributeRef {
        // SAFETY: this is a function. LLVM gives null for a slot that it does not have.
        unsafe { LLVMGetEnumAttributeAtIndex(self.raw_function(), slot.index(), kind) }
    }

    pub fn has_attribute(self, slot: AttributeSlot, kind: u32) -> bool {
        exists(self.attribute(slot, kind))
    }

    /// The number in an attribute such as `dereferenceable(8)`.
    pub fn number_attribute(self, slot: AttributeSlot, kind: u32) -> Option<u64> {
        let attribute = self.attribute(slot, kind);
        // SAFETY: the attribute exists, and LLVM gives 0 for one that holds no number.
        exists(attribute).then(|| unsafe { LLVMGetEnumAttributeValue(attribute) })
    }

    /// The type in an attribute such as `byval(T)`.
    pub fn type_attribute(self, slot: AttributeSlot, kind: u32) -> Option<Ty<'c>> {
        // SAFETY: `attribute` gives null or an attribute of this context.
        unsafe { type_in(self.attribute(slot, kind)) }
    }

    /// The value in a function's attribute `"key"="value"`.
    pub fn text_attribute(self, key: &str) -> Option<&'c [u8]> {
        let function = self.raw_function();
        let index = AttributeSlot::Function.index();
        // SAFETY: this is a function, and what is found by a string is null or a string attribute of its context.
        unsafe { text_in(LLVMGetStringAttributeAtIndex(function, index, key.as_ptr().cast(), key.len() as u32)) }
    }

    /// The metadata attached to a function or a global variable, by kind.
    pub fn attachments(self) -> Vec<(u32, Self)> {
        assert!(matches!(self.kind(), LLVMFunctionValueKind | LLVMGlobalVariableValueKind));
        let mut count = 0;
        // SAFETY: such a value can have attachments. The copied list is read below its length, and then freed. The
        // nodes in it belong to the context.
        unsafe {
            let context = LLVMGetValueContext(self.raw);
            let entries = LLVMGlobalCopyAllMetadata(self.raw, &mut count);
            let mut attachments = Vec::with_capacity(count);
            for index in 0..count as u32 {
                let node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, index));
                attachments.push((LLVMValueMetadataEntriesGetKind(entries, index), Self::new(node)));
            }
            LLVMDisposeValueMetadataEntries(entries);
            attachments
        }
    }
}

/// Constants and metadata.
impl<'c> Val<'c> {
    /// A member, element or lane of a constant.
    pub fn element(self, index: u32) -> Self {
        use LLVMTypeKind::{LLVMArrayTypeKind, LLVMStructTypeKind, LLVMVectorTypeKind};
        assert!(self.is_constant());
        assert!(matches!(self.ty().kind(), LLVMArrayTypeKind | LLVMStructTypeKind | LLVMVectorTypeKind));
        // SAFETY: this is a composite constant. LLVM gives null for an index past the last, and then `new` panics.
        unsafe { Self::new(LLVMGetAggregateElement(self.raw, index)) }
    }

    /// The elements of a constant array or vector of plain numbers, in the host's byte order.
    pub fn raw_data(self) -> &'c [u8] {
        // llvm-sys declares the length as a value, where LLVM takes a pointer.
        unsafe extern "C" {
            fn LLVMGetRawDataValues(constant: LLVMValueRef, length: *mut usize) -> *const c_char;
        }
        assert!(matches!(self.kind(), LLVMConstantDataArrayValueKind | LLVMConstantDataVectorValueKind));
        let mut length = 0;
        // SAFETY: this is such a constant, and the context owns its bytes.
        unsafe {
            let start = LLVMGetRawDataValues(self.raw, &mut length);
            bytes(start, length)
        }
    }

    /// Whether this is a constant that is all zeros, or `undef`.
    pub fn is_null_or_undefined(self) -> bool {
        // SAFETY: LLVM tests the value itself.
        unsafe { truth(LLVMIsNull(self.raw)) || truth(LLVMIsUndef(self.raw)) }
    }

    /// The value of an integer constant of at most 64 bits. Anything else has none.
    pub fn as_u64(self) -> Option<u64> {
        let is_small_integer = self.kind() == LLVMConstantIntValueKind
            && self.ty().kind() == LLVMTypeKind::LLVMIntegerTypeKind
            && self.ty().int_bits() <= 64;
        // SAFETY: the call is made only on an integer constant that fits its result.
        if is_small_integer { Some(unsafe { LLVMConstIntGetZExtValue(self.raw) }) } else { None }
    }

    /// The text of a metadata string. Anything else has none.
    pub fn metadata_text(self) -> Option<&'c [u8]> {
        let mut length = 0;
        // SAFETY: LLVM tests the value itself, and the context owns the text.
        unsafe {
            let start = LLVMGetMDString(self.raw, &mut length);
            if start.is_null() { None } else { Some(bytes(start, length as usize)) }
        }
    }

    /// The operands of a metadata node, which may be null.
    pub fn node_operands(self) -> impl Iterator<Item = Option<Self>> {
        assert!(self.is_node(), "the value is not a metadata node");
        // SAFETY: this is a node, and the list has room for all of its operands. They live as long as it does.
        unsafe {
            let mut operands = vec![null_mut(); LLVMGetMDNodeNumOperands(self.raw) as usize];
            LLVMGetMDNodeOperands(self.raw, operands.as_mut_ptr());
            operands.into_iter().map(|raw| Self::optional(raw))
        }
    }

    pub fn as_assembly(self) -> Option<Assembly<'c>> {
        if self.kind() != LLVMInlineAsmValueKind {
            return None;
        }
        let mut text_length = 0;
        let mut constraints_length = 0;
        // SAFETY: this is inline assembly, and the context owns its text.
        unsafe {
            let text = LLVMGetInlineAsmAsmString(self.raw, &mut text_length);
            let constraints = LLVMGetInlineAsmConstraintString(self.raw, &mut constraints_length);
            Some(Assembly {
                text: bytes(text, text_length),
                constraints: bytes(constraints, constraints_length),
                is_volatile: truth(LLVMGetInlineAsmHasSideEffects(self.raw)),
                is_intel: LLVMGetInlineAsmDialect(self.raw) == LLVMInlineAsmDialect::LLVMInlineAsmDialectIntel,
            })
        }
    }
}

/// # Safety
/// `attribute` must be null, or a string attribute whose context lives for `'c`.
pub(super) unsafe fn text_in<'c>(attribute: LLVMAttributeRef) -> Option<&'c [u8]> {
    let mut length = 0;
    // SAFETY: the caller promises it, and the context owns the text.
    exists(attribute).then(|| unsafe {
        let start = LLVMGetStringAttributeValue(attribute, &mut length);
        bytes(start, length as usize)
    })
}

//! Read-only views of LLVM's types, values and blocks.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use inkwell::llvm_sys::{core::*, prelude::*, *};

macro_rules! handle {
    ($name:ident, $raw:ty) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) struct $name<'c> {
            pub(super) raw: $raw,
            context: PhantomData<&'c ()>,
        }

        impl $name<'_> {
            #[inline]
            pub(super) fn new(raw: $raw) -> Self {
                Self { raw, context: PhantomData }
            }
        }
    };
}

handle!(Ty, LLVMTypeRef);
handle!(Val, LLVMValueRef);
handle!(Bb, LLVMBasicBlockRef);

/// Accessors that are one call. `|> f` passes the result through `f`.
macro_rules! accessors {
    ($($name:ident($($index:ident)?) -> $result:ty = $call:ident $(|> $wrap:path)?;)*) => {$(
        #[inline]
        pub fn $name(self $(, $index: u32)?) -> $result {
            let result = unsafe { $call(self.raw $(, $index)?) };
            $(let result = $wrap(result);)?
            result
        }
    )*};
}

fn truth(value: LLVMBool) -> bool {
    value != 0
}

fn exists<T>(pointer: *mut T) -> bool {
    !pointer.is_null()
}

fn bytes<'c>(start: *const c_char, length: usize) -> &'c [u8] {
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}

fn optional_text(start: *const c_char) -> Option<Box<str>> {
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy().into())
}

pub(super) fn siblings<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |pointer: *mut T| exists(pointer).then_some(pointer);
    std::iter::successors(present(first), move |&at| present(unsafe { next(at) }))
}

pub(super) fn list<T>(count: u32, fill: impl FnOnce(*mut *mut T)) -> std::vec::IntoIter<*mut T> {
    let mut items = vec![std::ptr::null_mut(); count as usize];
    fill(items.as_mut_ptr());
    items.into_iter()
}

impl<'c> Ty<'c> {
    accessors! {
        kind() -> LLVMTypeKind = LLVMGetTypeKind;
        is_sized() -> bool = LLVMTypeIsSized |> truth;
        int_bits() -> u32 = LLVMGetIntTypeWidth;
        element() -> Self = LLVMGetElementType |> Self::new;
        array_length() -> u64 = LLVMGetArrayLength2;
        lanes() -> u32 = LLVMGetVectorSize;
        space() -> u32 = LLVMGetPointerAddressSpace;
        struct_name() -> Option<Box<str>> = LLVMGetStructName |> optional_text;
        member_count() -> u32 = LLVMCountStructElementTypes;
        member(index) -> Self = LLVMStructGetTypeAtIndex |> Self::new;
        result() -> Self = LLVMGetReturnType |> Self::new;
        is_variadic() -> bool = LLVMIsFunctionVarArg |> truth;
        target_name() -> Option<Box<str>> = LLVMGetTargetExtTypeName |> optional_text;
        target_type_count() -> u32 = LLVMGetTargetExtTypeNumTypeParams;
        target_type(index) -> Self = LLVMGetTargetExtTypeTypeParam |> Self::new;
        target_number_count() -> u32 = LLVMGetTargetExtTypeNumIntParams;
        target_number(index) -> u32 = LLVMGetTargetExtTypeIntParam;
    }
}

impl<'c> Bb<'c> {
    accessors! {
        terminator() -> Val<'c> = LLVMGetBasicBlockTerminator |> Val::new;
        as_value() -> Val<'c> = LLVMBasicBlockAsValue |> Val::new;
    }

    pub fn instructions(self) -> impl Iterator<Item = Val<'c>> {
        siblings(unsafe { LLVMGetFirstInstruction(self.raw) }, LLVMGetNextInstruction).map(Val::new)
    }
}

/// Where an attribute of a function sits.
#[derive(Clone, Copy)]
pub(crate) enum Site {
    Function,
    Param(u32),
}

impl Site {
    fn index(self) -> u32 {
        if let Self::Param(position) = self { position + 1 } else { LLVMAttributeFunctionIndex }
    }
}

impl<'c> Val<'c> {
    accessors! {
        kind() -> LLVMValueKind = LLVMGetValueKind;
        ty() -> Ty<'c> = LLVMTypeOf |> Ty::new;
        operand(index) -> Self = LLVMGetOperand |> Self::new;
        align() -> u32 = LLVMGetAlignment;
        // Globals and functions
        value_type() -> Ty<'c> = LLVMGlobalGetValueType |> Ty::new;
        linkage() -> LLVMLinkage = LLVMGetLinkage;
        is_declaration() -> bool = LLVMIsDeclaration |> truth;
        initializer() -> Option<Self> = LLVMGetInitializer |> Self::optional;
        is_constant_global() -> bool = LLVMIsGlobalConstant |> truth;
        is_thread_local() -> bool = LLVMIsThreadLocal |> truth;
        aliasee() -> Self = LLVMAliasGetAliasee |> Self::new;
        calling_convention() -> u32 = LLVMGetFunctionCallConv;
        // Constants and metadata
        constant_opcode() -> LLVMOpcode = LLVMGetConstOpcode;
        element(index) -> Self = LLVMGetAggregateElement |> Self::new;
        addressed_block() -> Bb<'c> = LLVMGetBlockAddressBasicBlock |> Bb::new;
        is_node() -> bool = LLVMIsAMDNode |> exists;
        // Instructions
        opcode() -> LLVMOpcode = LLVMGetInstructionOpcode;
        int_predicate() -> LLVMIntPredicate = LLVMGetICmpPredicate;
        float_predicate() -> LLVMRealPredicate = LLVMGetFCmpPredicate;
        allocated_type() -> Ty<'c> = LLVMGetAllocatedType |> Ty::new;
        source_type() -> Ty<'c> = LLVMGetGEPSourceElementType |> Ty::new;
        is_in_bounds() -> bool = LLVMIsInBounds |> truth;
        is_volatile() -> bool = LLVMGetVolatile |> truth;
        no_signed_wrap() -> bool = LLVMGetNSW |> truth;
        no_unsigned_wrap() -> bool = LLVMGetNUW |> truth;
        is_disjoint() -> bool = LLVMGetIsDisjoint |> truth;
        takes_fast_math() -> bool = LLVMCanValueUseFastMathFlags |> truth;
        fast_math() -> u32 = LLVMGetFastMathFlags;
        ordering() -> LLVMAtomicOrdering = LLVMGetOrdering;
        success_ordering() -> LLVMAtomicOrdering = LLVMGetCmpXchgSuccessOrdering;
        failure_ordering() -> LLVMAtomicOrdering = LLVMGetCmpXchgFailureOrdering;
        atomic_op() -> LLVMAtomicRMWBinOp = LLVMGetAtomicRMWBinOp;
        sync_scope() -> u32 = LLVMGetAtomicSyncScopeID;
        callee() -> Self = LLVMGetCalledValue |> Self::new;
        call_type() -> Ty<'c> = LLVMGetCalledFunctionType |> Ty::new;
        argument_count() -> u32 = LLVMGetNumArgOperands;
        incoming_count() -> u32 = LLVMCountIncoming;
        incoming_block(index) -> Bb<'c> = LLVMGetIncomingBlock |> Bb::new;
        successor_count() -> u32 = LLVMGetNumSuccessors;
        successor(index) -> Bb<'c> = LLVMGetSuccessor |> Bb::new;
        case_value(index) -> Self = LLVMGetSwitchCaseValue |> Self::new;
        has_metadata() -> bool = LLVMHasMetadata |> truth;
        metadata(kind) -> Option<Self> = LLVMGetMetadata |> Self::optional;
        line() -> u32 = LLVMGetDebugLocLine;
        column() -> u32 = LLVMGetDebugLocColumn;
    }

    pub(super) fn optional(raw: LLVMValueRef) -> Option<Self> {
        exists(raw).then(|| Self::new(raw))
    }

    #[inline]
    pub fn name(self) -> &'c [u8] {
        let mut length = 0;
        bytes(unsafe { LLVMGetValueName2(self.raw, &mut length) }, length)
    }

    /// The block of the instruction that gives this token, if it is one.
    pub fn token_block(self) -> Option<Bb<'c>> {
        let is_token =
            self.ty().kind() == LLVMTypeKind::LLVMTokenTypeKind && exists(unsafe { LLVMIsAInstruction(self.raw) });
        is_token.then(|| Bb::new(unsafe { LLVMGetInstructionParent(self.raw) }))
    }

    #[inline]
    pub fn operand_count(self) -> u32 {
        unsafe { LLVMGetNumOperands(self.raw) as u32 }
    }

    /// The opcode of an instruction or a constant expression. Any other value has none.
    pub fn operator(self) -> Option<LLVMOpcode> {
        if exists(unsafe { LLVMIsAInstruction(self.raw) }) {
            Some(self.opcode())
        } else if self.kind() == LLVMValueKind::LLVMConstantExprValueKind {
            Some(self.constant_opcode())
        } else {
            None
        }
    }

    /// The function that this is, or is an alias of.
    pub fn as_function(self) -> Option<Self> {
        let is_alias = |value: &Self| value.kind() == LLVMValueKind::LLVMGlobalAliasValueKind;
        let last = std::iter::successors(Some(self), |value| is_alias(value).then(|| value.aliasee())).last();
        last.filter(|value| value.kind() == LLVMValueKind::LLVMFunctionValueKind)
    }

    pub fn params(self) -> impl Iterator<Item = Self> {
        siblings(unsafe { LLVMGetFirstParam(self.raw) }, LLVMGetNextParam).map(Self::new)
    }

    pub fn blocks(self) -> impl Iterator<Item = Bb<'c>> {
        siblings(unsafe { LLVMGetFirstBasicBlock(self.raw) }, LLVMGetNextBasicBlock).map(Bb::new)
    }

    pub fn has_attribute(self, site: Site, kind: u32) -> bool {
        exists(unsafe { LLVMGetEnumAttributeAtIndex(self.raw, site.index(), kind) })
    }

    pub fn remove_attribute(self, site: Site, kind: u32) {
        unsafe { LLVMRemoveEnumAttributeAtIndex(self.raw, site.index(), kind) }
    }

    pub fn type_attribute(self, site: Site, kind: u32) -> Option<Ty<'c>> {
        let attribute = unsafe { LLVMGetEnumAttributeAtIndex(self.raw, site.index(), kind) };
        exists(attribute).then(|| Ty::new(unsafe { LLVMGetTypeAttributeValue(attribute) }))
    }

    /// The value of a numeric attribute on a call's argument.
    pub fn argument_number(self, position: u32, kind: u32) -> Option<u64> {
        let attribute = unsafe { LLVMGetCallSiteEnumAttribute(self.raw, Site::Param(position).index(), kind) };
        exists(attribute).then(|| unsafe { LLVMGetEnumAttributeValue(attribute) })
    }

    pub fn text_attribute(self, key: &str) -> Option<&'c [u8]> {
        let (index, mut length) = (Site::Function.index(), 0);
        let attribute =
            unsafe { LLVMGetStringAttributeAtIndex(self.raw, index, key.as_ptr().cast(), key.len() as u32) };
        exists(attribute)
            .then(|| bytes(unsafe { LLVMGetStringAttributeValue(attribute, &mut length) }, length as usize))
    }

    /// The elements of a constant array or vector of plain numbers, in the host's byte order.
    pub fn raw_data(self) -> &'c [u8] {
        let mut length = 0;
        // llvm-sys declares the length as a value, where LLVM takes a pointer.
        unsafe extern "C" {
            fn LLVMGetRawDataValues(constant: LLVMValueRef, length: *mut usize) -> *const c_char;
        }
        bytes(unsafe { LLVMGetRawDataValues(self.raw, &mut length) }, length)
    }

    /// The value of an integer constant of at most 64 bits. Anything else has none.
    pub fn as_u64(self) -> Option<u64> {
        let is_small_integer = self.kind() == LLVMValueKind::LLVMConstantIntValueKind
            && self.ty().kind() == LLVMTypeKind::LLVMIntegerTypeKind
            && self.ty().int_bits() <= 64;
        if is_small_integer { Some(unsafe { LLVMConstIntGetZExtValue(self.raw) }) } else { None }
    }

    pub fn metadata_text(self) -> Option<&'c [u8]> {
        let mut length = 0;
        let start = unsafe { LLVMGetMDString(self.raw, &mut length) };
        (!start.is_null()).then(|| bytes(start, length as usize))
    }

    pub fn node_operands(self) -> impl Iterator<Item = Option<Self>> {
        let count = unsafe { LLVMGetMDNodeNumOperands(self.raw) };
        list(count, |out| unsafe { LLVMGetMDNodeOperands(self.raw, out) }).map(Self::optional)
    }

    pub fn file(self) -> &'c [u8] {
        let mut length = 0;
        bytes(unsafe { LLVMGetDebugLocFilename(self.raw, &mut length) }, length as usize)
    }

    pub fn assembly(self) -> &'c [u8] {
        let mut length = 0;
        bytes(unsafe { LLVMGetInlineAsmAsmString(self.raw, &mut length) }, length)
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    pub fn path(self) -> &'c [u32] {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.raw), LLVMGetNumIndices(self.raw) as usize) }
    }

    /// An undefined lane is `u32::MAX`.
    pub fn shuffle_mask(self) -> thin_vec::ThinVec<u32> {
        unsafe { (0..LLVMGetNumMaskElements(self.raw)).map(|lane| LLVMGetMaskValue(self.raw, lane) as u32).collect() }
    }

    /// As LLVM prints it. This takes time in proportion to the module, so it is for refusals.
    pub fn printed(self) -> String {
        unsafe {
            let text = LLVMPrintValueToString(self.raw);
            let printed = CStr::from_ptr(text).to_string_lossy().trim().to_owned();
            LLVMDisposeMessage(text);
            printed
        }
    }
}

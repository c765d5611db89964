//! Read-only views of debug info: the positions of instructions, the records that describe variables, and their types.
//!
//! The C API has no accessor for most fields of a debug node, so they are read as the node's operands. The positions
//! are those of `llvm/IR/DebugInfoMetadata.h`.

use std::ffi::c_uint;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMMetadataKind::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMDbgRecordKind, LLVMTypeKind, LLVMValueKind};

use super::raw::{bytes, exists, siblings};
use super::{LlvmInst, LlvmModule, Val};

const FILE_DETAILS: [usize; 3] = [1, 2, 3];
const VARIABLE_TYPE: usize = 3;
const SUBPROGRAM_TYPE: usize = 4;
const TYPE_NAME: usize = 2;
/// Also the list of a function type's result and parameters.
const BASE_TYPE: usize = 5;
const COMPOSITE_ELEMENTS: usize = 6;
const COMPOSITE_IDENTIFIER: usize = 9;
const COMPOSITE_DISCRIMINATOR: usize = 10;

const DW_TAG_ARRAY_TYPE: u16 = 0x01;
const DW_TAG_CLASS_TYPE: u16 = 0x02;
const DW_TAG_ENUMERATION_TYPE: u16 = 0x04;
const DW_TAG_MEMBER: u16 = 0x0d;
const DW_TAG_POINTER_TYPE: u16 = 0x0f;
const DW_TAG_REFERENCE_TYPE: u16 = 0x10;
const DW_TAG_STRUCTURE_TYPE: u16 = 0x13;
const DW_TAG_TYPEDEF: u16 = 0x16;
const DW_TAG_UNION_TYPE: u16 = 0x17;
const DW_TAG_INHERITANCE: u16 = 0x1c;
const DW_TAG_CONST_TYPE: u16 = 0x26;
const DW_TAG_VARIANT_PART: u16 = 0x33;
const DW_TAG_VOLATILE_TYPE: u16 = 0x35;
const DW_TAG_RESTRICT_TYPE: u16 = 0x37;
const DW_TAG_RVALUE_REFERENCE_TYPE: u16 = 0x42;
const DW_TAG_ATOMIC_TYPE: u16 = 0x47;

/// A debug record that ties a source variable to one value.
pub(crate) struct VariableRecord<'c> {
    pub value: Val<'c>,
    /// Whether `value` is the variable's address (`#dbg_declare`), and not the variable itself.
    pub is_address: bool,
    /// The `DILocalVariable`.
    pub variable: Val<'c>,
    /// The `DIExpression` that leads from the value to the variable.
    pub expression: Val<'c>,
}

/// A place in the source. The line is 0 for code that the front end made up.
#[derive(Clone, Copy)]
pub(crate) struct DebugLocation<'c> {
    pub file: &'c [u8],
    pub line: u32,
    pub column: u32,
    /// The `DIFile`, or null.
    node: LLVMMetadataRef,
}

impl<'c> LlvmModule<'c> {
    /// The folder, the checksum and the embedded text of a position's file. Each may be missing.
    pub fn file_details(self, position: DebugLocation<'c>) -> [Option<&'c [u8]>; 3] {
        // SAFETY: the node is of this module's context.
        let file =
            exists(position.node).then(|| unsafe { Val::new(LLVMMetadataAsValue(self.raw_context(), position.node)) });
        FILE_DETAILS.map(|operand| file?.node_operand(operand)?.metadata_text())
    }
}

impl<'c> LlvmInst<'c> {
    /// Its own position, and then that of each call that it was inlined through.
    pub fn positions(self) -> impl Iterator<Item = DebugLocation<'c>> {
        // SAFETY: any instruction may be asked for its location.
        let mut next = unsafe { LLVMInstructionGetDebugLoc(self.raw()) };
        std::iter::from_fn(move || {
            if next.is_null() {
                return None;
            }
            // SAFETY: `next` is a location, which has a scope. The context owns the file's name.
            unsafe {
                let file = LLVMDIScopeGetFile(LLVMDILocationGetScope(next));
                let mut length = 0;
                let name = if file.is_null() { std::ptr::null() } else { LLVMDIFileGetFilename(file, &mut length) };
                let position = DebugLocation {
                    file: bytes(name, length as usize),
                    line: LLVMDILocationGetLine(next),
                    column: LLVMDILocationGetColumn(next),
                    node: file,
                };
                next = LLVMDILocationGetInlinedAt(next);
                Some(position)
            }
        })
    }
}

/// One node of a type. Each `Val` is another, and sizes and offsets are in bytes.
pub(crate) enum DebugType<'c> {
    Integer(u64),
    Float(u64),
    /// Two floats, which have this size together.
    Complex(u64),
    /// A pointer or a reference.
    Pointer(Option<Val<'c>>),
    Qualified(Val<'c>),
    Typedef {
        name: &'c [u8],
        base: Val<'c>,
    },
    Array {
        element: Val<'c>,
        size: u64,
    },
    Struct(DebugStruct<'c>),
    /// A field, or a base class, that has whole bytes at a constant offset.
    Member {
        name: &'c [u8],
        offset: u64,
        ty: Val<'c>,
    },
    /// It starts in the byte at this offset.
    BitField(u64),
    Other,
}

/// A struct, a class, a union, or the variants of one of Rust's enums.
pub(crate) struct DebugStruct<'c> {
    /// Either may be empty. The identifier is unique across modules.
    pub name: &'c [u8],
    pub identifier: &'c [u8],
    /// `None` if it is only declared.
    pub size: Option<u64>,
    pub is_union: bool,
    elements: Option<Val<'c>>,
    discriminator: Option<Val<'c>>,
}

impl<'c> DebugStruct<'c> {
    pub fn elements(&self) -> Vec<Val<'c>> {
        let listed = self.elements.filter(|list| list.is_node()).into_iter().flat_map(Val::node_operands);
        self.discriminator.into_iter().chain(listed.flatten()).collect()
    }
}

unsafe extern "C" {
    /// The C API reads a record's first value without checking that it has one, and cannot count them.
    #[link_name = "_ZNK4llvm17DbgVariableRecord25getNumVariableLocationOpsEv"]
    fn location_count(record: LLVMDbgRecordRef) -> c_uint;
}

impl<'c> LlvmModule<'c> {
    /// The variable records of a function. One with no debug info costs a single call.
    pub fn variable_records(self, function: Val<'c>) -> Vec<VariableRecord<'c>> {
        assert!(function.kind() == LLVMValueKind::LLVMFunctionValueKind);
        let mut records = Vec::new();
        // SAFETY: `function` is a function of this module. Only variable records are asked for their parts, and only
        // those with one value for that value. The nodes belong to the context.
        unsafe {
            assert!(LLVMGetGlobalParent(function.raw()) == self.raw());
            if LLVMGetSubprogram(function.raw()).is_null() {
                return records;
            }
            let context = self.raw_context();
            for inst in function.code() {
                for record in siblings(LLVMGetFirstDbgRecord(inst.raw()), LLVMGetNextDbgRecord, std::convert::identity)
                {
                    let is_address = match LLVMDbgRecordGetKind(record) {
                        LLVMDbgRecordKind::LLVMDbgRecordLabel => continue,
                        LLVMDbgRecordKind::LLVMDbgRecordDeclare => true,
                        LLVMDbgRecordKind::LLVMDbgRecordValue | LLVMDbgRecordKind::LLVMDbgRecordAssign => false,
                    };
                    if location_count(record) == 1
                        && let Some(value) = Val::optional(LLVMDbgVariableRecordGetValue(record, 0))
                        && value.ty().kind() == LLVMTypeKind::LLVMPointerTypeKind
                    {
                        let node = |metadata| Val::new(LLVMMetadataAsValue(context, metadata));
                        let variable = node(LLVMDbgVariableRecordGetVariable(record));
                        let expression = node(LLVMDbgVariableRecordGetExpression(record));
                        records.push(VariableRecord { value, is_address, variable, expression });
                    }
                }
            }
        }
        records
    }
}

impl<'c> Val<'c> {
    fn node_operand(self, position: usize) -> Option<Self> {
        if self.is_node() { self.node_operands().nth(position).flatten() } else { None }
    }

    fn metadata_kind(self) -> Option<LLVMMetadataKind> {
        // SAFETY: the value wraps metadata. LLVM's verifier lets debug info hold no node that the C API cannot name.
        self.is_node().then(|| unsafe { LLVMGetMetadataKind(LLVMValueAsMetadata(self.raw())) })
    }

    /// The type of a `DILocalVariable` or a `DIGlobalVariable`.
    pub fn variable_type(self) -> Option<Self> {
        self.node_operand(VARIABLE_TYPE)
    }

    /// The variable and the expression of a `DIGlobalVariableExpression`.
    pub fn global_variable(self) -> Option<(Self, Self)> {
        self.node_operand(0).zip(self.node_operand(1))
    }

    /// The type that a `DISubprogram` returns.
    pub fn result_type(self) -> Option<Self> {
        self.node_operand(SUBPROGRAM_TYPE)?.node_operand(BASE_TYPE)?.node_operand(0)
    }

    /// Those of its parameters.
    pub fn parameter_types(self) -> Option<Vec<Option<Self>>> {
        let list = self.node_operand(SUBPROGRAM_TYPE)?.node_operand(BASE_TYPE).filter(|list| list.is_node())?;
        Some(list.node_operands().skip(1).collect())
    }

    pub fn debug_type(self) -> DebugType<'c> {
        let Some(
            kind @ (LLVMDIBasicTypeMetadataKind | LLVMDIDerivedTypeMetadataKind | LLVMDICompositeTypeMetadataKind),
        ) = self.metadata_kind()
        else {
            return DebugType::Other;
        };
        // SAFETY: the value wraps a type.
        let (tag, flags, size, offset) = unsafe {
            let node = LLVMValueAsMetadata(self.raw());
            let tag = LLVMGetDINodeTag(node);
            (tag, LLVMDITypeGetFlags(node), LLVMDITypeGetSizeInBits(node) / 8, LLVMDITypeGetOffsetInBits(node) / 8)
        };
        if matches!(kind, LLVMDIBasicTypeMetadataKind) {
            // The C API has no accessor for the encoding.
            let text = self.printed();
            return match text.split_once("encoding: DW_ATE_").map(|(_, rest)| rest) {
                Some(encoding) if encoding.starts_with("float") => DebugType::Float(size),
                Some(encoding) if encoding.starts_with("complex_float") => DebugType::Complex(size),
                Some(encoding) if !encoding.starts_with("complex") => DebugType::Integer(size),
                _ => DebugType::Other,
            };
        }
        let operands: Vec<Option<Self>> = self.node_operands().collect();
        let operand = |position: usize| operands.get(position).copied().flatten();
        let text = |position: usize| operand(position).and_then(Val::metadata_text).unwrap_or_default();
        let has_no_bytes_of_its_own = flags & (LLVMDIFlagStaticMember | LLVMDIFlagVirtual) != 0;
        match (tag, operand(BASE_TYPE)) {
            (DW_TAG_STRUCTURE_TYPE | DW_TAG_CLASS_TYPE | DW_TAG_UNION_TYPE | DW_TAG_VARIANT_PART, _) => {
                DebugType::Struct(DebugStruct {
                    name: text(TYPE_NAME),
                    identifier: text(COMPOSITE_IDENTIFIER),
                    size: (flags & LLVMDIFlagFwdDecl == 0).then_some(size),
                    is_union: matches!(tag, DW_TAG_UNION_TYPE | DW_TAG_VARIANT_PART),
                    elements: operand(COMPOSITE_ELEMENTS),
                    discriminator: operand(COMPOSITE_DISCRIMINATOR),
                })
            }
            (DW_TAG_ENUMERATION_TYPE, _) => DebugType::Integer(size),
            (DW_TAG_POINTER_TYPE | DW_TAG_REFERENCE_TYPE | DW_TAG_RVALUE_REFERENCE_TYPE, base) => {
                DebugType::Pointer(base)
            }
            (DW_TAG_CONST_TYPE | DW_TAG_VOLATILE_TYPE | DW_TAG_RESTRICT_TYPE | DW_TAG_ATOMIC_TYPE, Some(base)) => {
                DebugType::Qualified(base)
            }
            (DW_TAG_TYPEDEF, Some(base)) => DebugType::Typedef { name: text(TYPE_NAME), base },
            (DW_TAG_ARRAY_TYPE, Some(element)) => DebugType::Array { element, size },
            (DW_TAG_MEMBER, _) if flags & LLVMDIFlagBitField != 0 => DebugType::BitField(offset),
            (DW_TAG_MEMBER | DW_TAG_INHERITANCE, Some(ty)) if !has_no_bytes_of_its_own => {
                DebugType::Member { name: text(TYPE_NAME), offset, ty }
            }
            _ => DebugType::Other,
        }
    }
}

//! Read-only views of debug info: the positions of instructions, the records that describe variables, and their types.
//!
//! The C API has no accessor for most fields of a debug node, so they are read as the node's operands. The positions
//! are those of `llvm/IR/DebugInfoMetadata.h`.

use std::ffi::c_uint;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMMetadataKind::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMDbgRecordKind, LLVMValueKind};

use super::raw::{bytes, siblings};
use super::{LlvmInst, LlvmModule, Val};

const VARIABLE_TYPE: usize = 3;
const TYPE_NAME: usize = 2;
const DERIVED_BASE_TYPE: usize = 5;
const COMPOSITE_IDENTIFIER: usize = 9;

const DW_TAG_CLASS_TYPE: u16 = 0x02;
const DW_TAG_POINTER_TYPE: u16 = 0x0f;
const DW_TAG_REFERENCE_TYPE: u16 = 0x10;
const DW_TAG_STRUCTURE_TYPE: u16 = 0x13;
const DW_TAG_TYPEDEF: u16 = 0x16;
const DW_TAG_CONST_TYPE: u16 = 0x26;
const DW_TAG_VOLATILE_TYPE: u16 = 0x35;
const DW_TAG_RESTRICT_TYPE: u16 = 0x37;
const DW_TAG_RVALUE_REFERENCE_TYPE: u16 = 0x42;
const DW_TAG_ATOMIC_TYPE: u16 = 0x47;

/// A debug record that ties the whole of a source variable to one value, with no computation between them.
pub(crate) struct VariableRecord<'c> {
    pub value: Val<'c>,
    /// Whether `value` is the variable's address (`#dbg_declare`), and not the variable itself.
    pub is_address: bool,
    /// The `DILocalVariable`.
    pub variable: Val<'c>,
}

/// A place in the source. The line is 0 for code that the front end made up.
#[derive(Clone, Copy)]
pub(crate) struct DebugLocation<'c> {
    pub file: &'c [u8],
    pub line: u32,
    pub column: u32,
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
                };
                next = LLVMDILocationGetInlinedAt(next);
                Some(position)
            }
        })
    }
}

/// One step of a variable's type. Each `Val` is the node of the next.
pub(crate) enum DebugType<'c> {
    /// A pointer or a reference.
    Pointer(Val<'c>),
    Qualified(Val<'c>),
    Typedef {
        name: &'c [u8],
        base: Val<'c>,
    },
    /// A struct or a class. `identifier` is the name that is unique across modules. Either may be empty.
    Struct {
        name: &'c [u8],
        identifier: &'c [u8],
    },
    Other,
}

unsafe extern "C" {
    /// The C API reads a record's first value without checking that it has one, and cannot count them.
    #[link_name = "_ZNK4llvm17DbgVariableRecord25getNumVariableLocationOpsEv"]
    fn location_count(record: LLVMDbgRecordRef) -> c_uint;
}

const DW_OP_CONSTU: u64 = 0x10;
const DW_OP_SWAP: u64 = 0x16;
const DW_OP_XDEREF: u64 = 0x18;
/// NVPTX's private variables have the highest number that a GPU target uses, which is 6.
const DWARF_ADDRESS_SPACES: u64 = 7;

impl<'c> LlvmModule<'c> {
    /// The plain variable records of a function. One with no debug info costs a single call.
    pub fn variable_records(self, function: Val<'c>) -> Vec<VariableRecord<'c>> {
        assert!(function.kind() == LLVMValueKind::LLVMFunctionValueKind);
        let mut records = Vec::new();
        // SAFETY: `function` is a function of this module. Only variable records are asked for their parts, and only
        // those with one value for that value. The builder is disposed of, and the expression belongs to the context.
        unsafe {
            assert!(LLVMGetGlobalParent(function.raw()) == self.raw());
            if LLVMGetSubprogram(function.raw()).is_null() {
                return records;
            }
            let context = self.raw_context();
            // Expressions are uniqued, so those that leave a value as it is can be told by their addresses.
            let builder = LLVMCreateDIBuilder(self.raw());
            let mut plain_expressions = vec![LLVMDIBuilderCreateExpression(builder, [].as_mut_ptr(), 0)];
            // For a GPU, clang adds the address space that the variable is in.
            for space in 0..DWARF_ADDRESS_SPACES {
                let mut operations = [DW_OP_CONSTU, space, DW_OP_SWAP, DW_OP_XDEREF];
                plain_expressions.push(LLVMDIBuilderCreateExpression(
                    builder,
                    operations.as_mut_ptr(),
                    operations.len(),
                ));
            }
            LLVMDisposeDIBuilder(builder);
            for inst in function.code() {
                for record in siblings(LLVMGetFirstDbgRecord(inst.raw()), LLVMGetNextDbgRecord, std::convert::identity)
                {
                    let is_address = match LLVMDbgRecordGetKind(record) {
                        LLVMDbgRecordKind::LLVMDbgRecordLabel => continue,
                        LLVMDbgRecordKind::LLVMDbgRecordDeclare => true,
                        LLVMDbgRecordKind::LLVMDbgRecordValue | LLVMDbgRecordKind::LLVMDbgRecordAssign => false,
                    };
                    if !plain_expressions.contains(&LLVMDbgVariableRecordGetExpression(record))
                        || location_count(record) != 1
                    {
                        continue;
                    }
                    if let Some(value) = Val::optional(LLVMDbgVariableRecordGetValue(record, 0)) {
                        let variable = Val::new(LLVMMetadataAsValue(context, LLVMDbgVariableRecordGetVariable(record)));
                        records.push(VariableRecord { value, is_address, variable });
                    }
                }
            }
        }
        records
    }
}

impl<'c> Val<'c> {
    /// The type of a `DILocalVariable`.
    pub fn variable_type(self) -> Option<Self> {
        self.node_operands().nth(VARIABLE_TYPE).flatten()
    }

    pub fn debug_type(self) -> DebugType<'c> {
        if !self.is_node() {
            return DebugType::Other;
        }
        // SAFETY: the value wraps metadata, and only a derived or composite type is asked for its tag.
        let (kind, tag) = unsafe {
            let node = LLVMValueAsMetadata(self.raw());
            match LLVMGetMetadataKind(node) {
                kind @ (LLVMDIDerivedTypeMetadataKind | LLVMDICompositeTypeMetadataKind) => {
                    (kind, LLVMGetDINodeTag(node))
                }
                _ => return DebugType::Other,
            }
        };
        let operands: Vec<Option<Self>> = self.node_operands().collect();
        let operand = |position: usize| operands.get(position).copied().flatten();
        let text = |position: usize| operand(position).and_then(Val::metadata_text).unwrap_or_default();
        if matches!(kind, LLVMDICompositeTypeMetadataKind) {
            return match tag {
                DW_TAG_STRUCTURE_TYPE | DW_TAG_CLASS_TYPE => {
                    DebugType::Struct { name: text(TYPE_NAME), identifier: text(COMPOSITE_IDENTIFIER) }
                }
                _ => DebugType::Other,
            };
        }
        // A derived type with no base stands on `void`.
        let Some(base) = operand(DERIVED_BASE_TYPE) else { return DebugType::Other };
        match tag {
            DW_TAG_POINTER_TYPE | DW_TAG_REFERENCE_TYPE | DW_TAG_RVALUE_REFERENCE_TYPE => DebugType::Pointer(base),
            DW_TAG_CONST_TYPE | DW_TAG_VOLATILE_TYPE | DW_TAG_RESTRICT_TYPE | DW_TAG_ATOMIC_TYPE => {
                DebugType::Qualified(base)
            }
            DW_TAG_TYPEDEF => DebugType::Typedef { name: text(TYPE_NAME), base },
            _ => DebugType::Other,
        }
    }
}

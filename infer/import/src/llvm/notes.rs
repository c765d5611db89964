//! Adds metadata to a module. That deletes no value, so handles stay valid.

use std::ffi::c_void;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;

use super::raw::c_string;
use super::{LlvmModule, Val};

/// Metadata that is still to be made.
#[derive(Clone, Debug)]
pub enum Note {
    Text(String),
    /// An `i64`.
    Number(u64),
    List(Vec<Note>),
    Null,
}

impl<'c> LlvmModule<'c> {
    fn make(self, note: &Note) -> LLVMMetadataRef {
        let context = self.raw_context();
        // SAFETY: the context is alive, and copies the text and the list, which are passed with their lengths.
        unsafe {
            match note {
                Note::Text(text) => LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len()),
                &Note::Number(number) => LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), number, 0)),
                Note::List(items) => {
                    let mut operands: Vec<_> = items.iter().map(|item| self.make(item)).collect();
                    LLVMMDNodeInContext2(context, operands.as_mut_ptr(), operands.len())
                }
                Note::Null => std::ptr::null_mut(),
            }
        }
    }

    /// Attaches a list to an instruction, a function or a global variable.
    pub fn attach(self, value: Val<'c>, kind: &str, list: &Note) {
        assert!(matches!(list, Note::List(_)), "only a node can be attached");
        let kind = self.metadata_kind(kind);
        let node = self.make(list);
        // SAFETY: the node is of this module's context, and each call is given the kind of value that it is for.
        unsafe {
            if value.as_instruction().is_some() {
                LLVMSetMetadata(value.raw(), kind, LLVMMetadataAsValue(self.raw_context(), node));
            } else {
                assert!(value.is_global_value());
                LLVMGlobalSetMetadata(value.raw(), kind, node);
            }
        }
    }

    /// Replaces any named metadata that has this name.
    pub fn set_named_metadata(self, name: &str, lists: &[Note]) {
        unsafe extern "C" {
            #[link_name = "_ZN4llvm11NamedMDNode13clearOperandsEv"]
            fn clear_operands(node: *mut c_void);
        }
        // SAFETY: the module is alive, the C API's handle is the address of the `NamedMDNode`, and each operand is a node.
        unsafe {
            clear_operands(LLVMGetOrInsertNamedMetadata(self.raw(), name.as_ptr().cast(), name.len()).cast());
            for list in lists {
                assert!(matches!(list, Note::List(_)), "only a node can be an operand");
                let node = LLVMMetadataAsValue(self.raw_context(), self.make(list));
                LLVMAddNamedMetadataOperand(self.raw(), c_string(name).as_ptr(), node);
            }
        }
    }
}

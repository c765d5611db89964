//! The registers of one statement, each of which holds a value of the IR.
//!
//! A register has a size and no type. So a value stays as it was written, a pointer included, and is reinterpreted
//! only when an instruction reads it as something else.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

#[derive(Clone, Copy)]
struct PtxRegister {
    bits: u32,
    value: Option<Value>,
}

#[derive(Default)]
pub struct RegisterFile {
    /// For each name, the registers that have it, with the innermost last.
    by_name: FxHashMap<String, Vec<PtxRegister>>,
    /// The names that each open block has declared.
    blocks: Vec<Vec<String>>,
}

/// The flag that `add.cc` sets is kept as a register, with a name that no text can spell.
pub const CARRY: &str = "carry flag";

impl RegisterFile {
    pub fn open_block(&mut self) {
        self.blocks.push(Vec::new());
    }

    pub fn close_block(&mut self) -> Option<()> {
        for name in self.blocks.pop()? {
            self.by_name.get_mut(&name)?.pop();
        }
        Some(())
    }

    pub fn declare(&mut self, name: &str, bits: u32, value: Option<Value>) {
        self.by_name.entry(name.to_owned()).or_default().push(PtxRegister { bits, value });
        if let Some(names) = self.blocks.last_mut() {
            names.push(name.to_owned());
        }
    }

    pub fn bits(&self, name: &str) -> Option<u32> {
        Some(self.by_name.get(name)?.last()?.bits)
    }

    /// `None` if it has not been declared, or not been written.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.by_name.get(name)?.last()?.value
    }

    pub fn set(&mut self, name: &str, value: Value) -> Option<()> {
        self.by_name.get_mut(name)?.last_mut()?.value = Some(value);
        Some(())
    }
}

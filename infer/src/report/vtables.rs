//! Finds the functions that a virtual call may reach: those in its slot of each vtable.
//!
//! ```text
//! %table = load ptr, ptr %shape                     C++ keeps the table in the object, and Rust beside it
//! %slot = getelementptr i8, ptr %table, i64 16
//! %method = load ptr, ptr %slot
//! call float %method(ptr %shape)
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;

/// The functions at each offset from where a vtable's pointer leads.
#[derive(Default)]
pub struct Vtables(FxHashMap<i64, BTreeSet<FuncId>>);

impl Vtables {
    pub fn new(module: &Module) -> Self {
        let mut vtables = Self::default();
        for (_, global) in module.live_globals().filter(|(_, global)| global.is_constant) {
            match global.initializer.map(|value| (value, module.as_const(value))) {
                // A class has a table for each base that is not at its start.
                Some((_, Some(Const::Composite(tables)))) if global.name.starts_with("_ZTV") => {
                    tables.iter().for_each(|&table| vtables.add_cxx_table(module, table));
                }
                Some((table, _)) if module.is_from_rust() => vtables.add(slots(module, table), 0),
                _ => {}
            }
        }
        vtables
    }

    /// Its pointer leads to its first function, after some offsets and the type's description.
    fn add_cxx_table(&mut self, module: &Module, table: Value) {
        let slots = slots(module, table);
        if let Some(&(first, _)) = slots.first() {
            self.add(slots, first);
        }
    }

    fn add(&mut self, slots: Vec<(i64, FuncId)>, start: i64) {
        for (offset, function) in slots {
            self.0.entry(offset - start).or_default().insert(function);
        }
    }

    /// `None` if the call is not virtual.
    pub fn targets(&self, module: &Module, body: &Body, call: &Inst) -> Option<&BTreeSet<FuncId>> {
        let loaded_from =
            |value| body.definition(value).filter(|it| matches!(it.op, Op::Load { .. })).map(Inst::pointer);
        let (table, offset) = base_and_offset(module, body, loaded_from(call.pointer())?);
        // The object comes second if the result is returned in memory.
        let is_object = |object| call.call_arguments().iter().take(2).any(|&argument| argument == object);
        let is_virtual = module.is_from_rust() || loaded_from(table).is_some_and(is_object);
        self.0.get(&offset).filter(|_| is_virtual)
    }
}

/// The functions among a constant's own members, with their offsets.
fn slots(module: &Module, table: Value) -> Vec<(i64, FuncId)> {
    let (Some(id), Some(Const::Composite(values))) = (table.as_const(), module.as_const(table)) else {
        return Vec::new();
    };
    let slot = |(member, &value): (Member, &Value)| match module.constant_address(value)? {
        (Base::Function(function), 0) => Some((member.offset as i64, function)),
        _ => None,
    };
    module.types.members(module.consts.ty(id)).zip(values).filter_map(slot).collect()
}

//! Finds the functions that a virtual call may reach: those in its slot of each vtable.
//!
//! ```text
//! %table = load ptr, ptr %shape                     C++ keeps the table in the object, and Rust beside it
//! %slot = getelementptr i8, ptr %table, i64 16
//! %method = load ptr, ptr %slot
//! call float %method(ptr %shape)
//! ```
//!
//! The object's class does not narrow them. It is only inferred, and one downcast would hide its siblings' methods.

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
            let Some(value) = global.initializer else { continue };
            if global.name.starts_with("_ZTV") {
                // A class has a table for each base that is not at its start.
                members(module, value).for_each(|(_, table)| vtables.add(module, table, None));
            } else if module.is_from_rust() {
                vtables.add(module, value, Some(0));
            }
        }
        vtables
    }

    /// With no `start`, the table's pointer leads to its first function, as in C++.
    fn add(&mut self, module: &Module, table: Value, mut start: Option<i64>) {
        for (offset, value) in members(module, table) {
            if let Some((Base::Function(function), 0)) = module.constant_address(value) {
                self.0.entry(offset - *start.get_or_insert(offset)).or_default().insert(function);
            }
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

/// A constant's own members, with their offsets.
fn members(module: &Module, value: Value) -> impl Iterator<Item = (i64, Value)> {
    let composite = match module.as_const(value) {
        Some(Const::Composite(values)) => value.as_const().map(|id| (module.consts.ty(id), values)),
        _ => None,
    };
    let pairs = composite.into_iter().flat_map(|(ty, values)| module.types.members(ty).zip(values));
    pairs.map(|(member, &value)| (member.offset as i64, value))
}

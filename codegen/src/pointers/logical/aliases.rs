//! Declares the aliases that the solver chose.
//!
//! A buffer's alias has its binding. Workgroup variables with an explicit layout all start at one address, so each is
//! a block whose only member is at the object's own offset:
//!
//! ```text
//! @a = block { [64 x float] at 0 }      @b = block { [16 x i32] at 256 }      @b = block { [64 x i8] at 256 }
//! ```

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use spv_infer_core::regions::ObjectId;
use spv_infer_core::storage::{MemoryKind, Solution};
use spv_infer_ir::*;

use super::objects::{ObjectVariable, Objects, block_around, mark_aliased};

/// No vector is aligned to more.
const WORKGROUP_ALIGN: u64 = 32;

pub fn declare(module: &mut Module, solution: &Solution, objects: &mut Objects, has_untyped_pointers: bool) {
    let is_shared = |object| solution.storage[object].memory == MemoryKind::Workgroup;
    let is_laid_out = solution.storage.keys().any(|object| is_shared(object) && !solution.aliases[object].is_empty());
    let offsets = if is_laid_out { workgroup_offsets(module, solution) } else { SecondaryMap::new() };
    for (object, storage) in &solution.storage {
        let Some(own) = objects.variables[object].global else { continue };
        let as_block = |module: &mut Module, global: GlobalId, ty| {
            module.globals[global].ty = block_around(&mut module.types, ty, offsets[object]);
            // Plans count from the start of the object.
            ObjectVariable { global: Some(global), ty: block_around(&mut module.types, ty, 0), non_uniform: None }
        };
        if is_laid_out && is_shared(object) {
            module.globals[own].initializer = None;
            mark_aliased(&mut module.globals[own]);
            objects.variables[object] = as_block(module, own, storage.ty);
        } else if !solution.aliases[object].is_empty() && !has_untyped_pointers {
            mark_aliased(&mut module.globals[own]);
        }
        for &ty in &solution.aliases[object] {
            let alias_of = (!is_shared(object)).then_some(own);
            let alias = module.globals.push(Global { alias_of, view: None, ..module.globals[own].clone() });
            objects.aliases.insert((object, ty), as_block(module, alias, ty));
        }
    }
}

/// Puts each object after all those that an entry point uses together with it. So kernels that share none overlap.
fn workgroup_offsets(module: &Module, solution: &Solution) -> SecondaryMap<ObjectId, u64> {
    let mut accessed = SecondaryMap::<FuncId, BTreeSet<ObjectId>>::new();
    for (function, body) in module.bodies() {
        for (_, inst) in body.code().filter(|(_, inst)| inst.op.is_access()) {
            let form =
                solution.regions.of_value(module, function, inst.pointer()).expect("the solver saw every pointer");
            let objects = solution.regions.region(&form).objects();
            accessed[function].extend(objects.filter(|&it| solution.storage[it].memory == MemoryKind::Workgroup));
        }
    }
    let graph = module.call_graph();
    let mut users = SecondaryMap::<ObjectId, BTreeSet<FuncId>>::new();
    for entry in module.entries() {
        for &object in graph.reached_from(&[entry]).iter().flat_map(|&function| &accessed[function]) {
            users[object].insert(entry);
        }
    }
    let mut ends = SecondaryMap::<FuncId, u64>::new();
    let mut offsets = SecondaryMap::new();
    for (object, storage) in &solution.storage {
        let start = users[object].iter().map(|&entry| ends[entry]).max().unwrap_or(0).next_multiple_of(WORKGROUP_ALIGN);
        offsets[object] = start;
        for &entry in &users[object] {
            ends[entry] = start + module.types.size(storage.ty);
        }
    }
    offsets
}

//! Removes an invocation's own variables that nothing reads. They are left where a pointer was kept in memory, and
//! its region told all that a load of it would have.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

/// An alloca with its function, or a global.
type Variable = (Option<FuncId>, Value);

pub fn remove_unread_variables(module: &mut Module) {
    let mut read = FxHashSet::<Variable>::default();
    let mut stores = Vec::new();
    for (function, body) in module.bodies() {
        let mut chains = FxHashMap::<Value, Variable>::default();
        for (id, inst) in body.code() {
            for (position, &arg) in inst.args.iter().enumerate() {
                if !matches!(
                    module.types[module.type_of(body, arg)],
                    Type::TypedPtr(Space::FUNCTION | Space::PRIVATE, _)
                ) {
                    continue;
                }
                let variable = chains.get(&arg).copied().unwrap_or((arg.as_inst().map(|_| function), arg));
                let is_param = body.definition(variable.1).is_some_and(|inst| inst.op == Op::Param);
                match inst.op {
                    Op::Chain { .. } => _ = chains.insert(id.into(), variable),
                    Op::Store { .. } if position == 0 && !is_param && !inst.flags.has(Flags::VOLATILE) => {
                        stores.push((function, id, variable))
                    }
                    _ => _ = read.insert(variable),
                }
            }
        }
    }
    let mut dead = FxHashMap::<FuncId, FxHashSet<InstId>>::default();
    stores
        .into_iter()
        .filter(|store| !read.contains(&store.2))
        .for_each(|(function, id, _)| _ = dead.entry(function).or_default().insert(id));
    for (function, stores) in dead {
        let body = module.body_mut(function);
        body.blocks.values_mut().for_each(|block| block.insts.retain(|id| !stores.contains(id)));
        body.remove_dead_code();
    }
}

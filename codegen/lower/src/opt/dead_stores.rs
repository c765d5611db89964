//! Dead store elimination, for an invocation's own variables that nothing reads.
//!
//! Lowering leaves these behind. After `store ptr @x, ptr %slot`, a load from `%slot` is known to give `@x`, so its
//! result is never used. Once that load is gone, the store and the variable can go too.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

/// What an access chain starts from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ChainRoot {
    Global(Value),
    Local(FuncId, Value),
}

struct Store {
    function: FuncId,
    id: InstId,
    destination: ChainRoot,
}

pub fn remove_unread_variables(module: &mut Typed, _: &mut Context) -> Result<()> {
    module.remove_dead_code();
    if !module.types.iter().any(|(_, ty)| matches!(ty, Type::TypedPtr(Space::FUNCTION | Space::PRIVATE, _))) {
        return Ok(());
    }
    let mut read = FxHashSet::<ChainRoot>::default();
    let mut stores = Vec::new();
    for (function, body) in module.bodies() {
        let mut chains = FxHashMap::<Value, ChainRoot>::default();
        for (id, inst) in body.code() {
            for (position, &arg) in inst.args.iter().enumerate() {
                let Type::TypedPtr(Space::FUNCTION | Space::PRIVATE, _) = module.types[module.type_of(body, arg)]
                else {
                    continue;
                };
                let itself =
                    if arg.as_inst().is_some() { ChainRoot::Local(function, arg) } else { ChainRoot::Global(arg) };
                let source = chains.get(&arg).copied().unwrap_or(itself);
                // A caller may read what is stored through a parameter.
                let is_parameter = |start| body.definition(start).is_some_and(|it| it.op == Op::Param);
                let is_param = matches!(source, ChainRoot::Local(_, start) if is_parameter(start));
                let is_volatile = inst.flags.has(Flags::VOLATILE);
                match inst.op {
                    Op::Chain { .. } => _ = chains.insert(id.into(), source),
                    Op::Store { .. } if position == 0 && !is_param && !is_volatile => {
                        stores.push(Store { function, id, destination: source });
                    }
                    _ => _ = read.insert(source),
                }
            }
        }
    }
    let mut dead = FxHashMap::<FuncId, FxHashSet<InstId>>::default();
    for store in stores.iter().filter(|store| !read.contains(&store.destination)) {
        dead.entry(store.function).or_default().insert(store.id);
    }
    for (function, stores) in dead {
        let body = module.body_mut(function);
        for block in body.blocks.values_mut() {
            block.insts.retain(|id| !stores.contains(id));
        }
        body.remove_dead_code();
    }
    Ok(())
}

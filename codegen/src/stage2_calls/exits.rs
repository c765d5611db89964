//! The returns that follow a panic, which `panics` makes and `attendance` puts off until the barriers are past.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

pub struct Exits {
    /// The functions that also return whether they panicked.
    pub giving_flags: FxHashSet<FuncId>,
    /// In each function that may panic, the returns that it takes when it does.
    pub returns: FxHashMap<FuncId, FxHashSet<InstId>>,
}

/// Returns after a panic, with a zero for the result that there is not.
pub fn leave(b: &mut Builder, gives_flag: bool) -> InstId {
    let result = match b.functions[b.function].result {
        TypeId::VOID => None,
        ty if !gives_flag => Some(b.zero(ty)),
        TypeId::BOOL => Some(b.bool(true)),
        ty => {
            let parts = [b.module.zero(b.module.types.member(ty, 0).ty), b.bool(true)];
            Some(b.construct(ty, &parts))
        }
    };
    b.ret(result);
    b.body.terminator(b.block)
}

/// The definitions that reach one of `callees` through calls, in order.
pub fn callers_of(module: &Module, graph: &CallGraph, callees: &[FuncId]) -> Vec<FuncId> {
    let mut reaching = EntitySet::new();
    reaching.extend(callees.iter().copied());
    for component in graph.components.iter() {
        if component.iter().flat_map(|&id| &graph.callees[id]).any(|&callee| reaching.contains(callee)) {
            reaching.extend(component.iter().copied());
        }
    }
    module.definitions().into_iter().filter(|&id| reaching.contains(id)).collect()
}

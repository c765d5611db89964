//! Canonical orders of functions, globals and instructions.
//!
//! Where constraints clash, the first one wins. The solver visits everything in these orders, which depend on what
//! the module says and not on how it is arranged, so moving a function or an instruction changes no answer.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHasher;
use spv_infer_ir::*;

pub struct SolveOrder {
    /// Each function comes after its callees, except where a call closes a cycle.
    pub functions: Vec<FuncId>,
    /// The functions that such a call leads to from another.
    pub cycle_heads: Vec<FuncId>,
    pub globals: Vec<GlobalId>,
    function_ranks: SecondaryMap<FuncId, u32>,
    global_ranks: SecondaryMap<GlobalId, u32>,
}

/// Where an instruction goes in its function's order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct OrderKey {
    /// The length of the longest chain of pointers that it is computed from. So operands come before their users.
    depth: u32,
    /// A hash of what it does, and of what its operands do.
    structure: u32,
    /// A hash of its name, which only tells twins apart.
    identity: u32,
}

impl SolveOrder {
    pub fn new(module: &Module, calls: &CallGraph) -> Self {
        let mut by_name: Vec<FuncId> = module.live_functions().map(|(id, _)| id).collect();
        by_name.sort_by_key(|&id| &module.functions[id].name);
        let mut globals: Vec<GlobalId> = module.globals.keys().collect();
        globals.sort_by_key(|&id| &module.globals[id].name);
        let function_ranks = ranks(&by_name);
        let global_ranks = ranks(&globals);
        let functions = postorder(&by_name, calls, &function_ranks);
        let positions = ranks(&functions);
        let mut cycle_heads = Vec::new();
        for &caller in &functions {
            cycle_heads.extend(calls.callees[caller].iter().filter(|&&callee| positions[callee] > positions[caller]));
        }
        cycle_heads.sort_unstable_by_key(|&function| positions[function]);
        cycle_heads.dedup();
        Self { functions, cycle_heads, globals, function_ranks, global_ranks }
    }

    /// The parameters and the instructions that have to do with pointers.
    pub fn instructions(&self, module: &Module, body: &Body) -> Vec<InstId> {
        let mut keys = vec![OrderKey::default(); body.insts.len()];
        let mut ordered = Vec::new();
        for (position, (id, inst)) in body.values().enumerate() {
            if concerns_pointers(module, body, inst) {
                keys[id.index()] = self.key(module, inst, position, &keys);
                ordered.push((keys[id.index()], id));
            }
        }
        ordered.sort_unstable();
        ordered.into_iter().map(|(_, id)| id).collect()
    }

    fn key(&self, module: &Module, inst: &Inst, position: usize, keys: &[OrderKey]) -> OrderKey {
        let mut structure = FxHasher::default();
        let mut identity = FxHasher::default();
        (discriminant(&inst.op), module.types.size(inst.ty), module.types.is_float(inst.ty)).hash(&mut structure);
        match &inst.op {
            Op::Param => position.hash(&mut structure),
            Op::Offset(offset) => (offset.constant, &offset.strides).hash(&mut structure),
            Op::Call(callee) => self.function_ranks[*callee].hash(&mut structure),
            Op::Alloca { ty, .. } => module.types.size(*ty).hash(&mut structure),
            _ => {}
        }
        let mut depth = 0;
        // A phi's operands may come later in the function, so it starts a new chain.
        let operands = if matches!(inst.op, Op::Phi(_)) { &[] } else { &inst.args[..] };
        for &operand in operands {
            if let Some(id) = operand.as_inst() {
                let key = keys[id.index()];
                depth = depth.max(key.depth + 1);
                key.structure.hash(&mut structure);
                key.identity.hash(&mut identity);
            } else if let Some(global) = module.as_global(operand) {
                self.global_ranks[global].hash(&mut structure);
            } else {
                module.as_const(operand).map(discriminant).hash(&mut structure);
            }
        }
        match module.names.text(inst.origin.name) {
            Some(text) => text.hash(&mut identity),
            None => inst.origin.name.number().hash(&mut identity),
        }
        OrderKey { depth, structure: structure.finish() as u32, identity: identity.finish() as u32 }
    }
}

fn concerns_pointers(module: &Module, body: &Body, inst: &Inst) -> bool {
    match inst.op {
        Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) | Op::MemCopy { .. } => true,
        Op::Call(_) | Op::CallIndirect => true,
        Op::Return | Op::ICmp(_) => {
            inst.args.first().is_some_and(|&it| module.types.has_pointers(module.type_of(body, it)))
        }
        _ => module.types.has_pointers(inst.ty),
    }
}

fn ranks<K: EntityRef>(ordered: &[K]) -> SecondaryMap<K, u32> {
    let mut ranks = SecondaryMap::new();
    for (rank, &key) in ordered.iter().enumerate() {
        ranks[key] = rank as u32;
    }
    ranks
}

/// A depth-first search of the call graph, which takes the functions in order of rank wherever it has a choice.
fn postorder(by_rank: &[FuncId], calls: &CallGraph, ranks: &SecondaryMap<FuncId, u32>) -> Vec<FuncId> {
    enum Visit {
        Enter(FuncId),
        Leave(FuncId),
    }
    let mut is_entered = SecondaryMap::<FuncId, bool>::new();
    let mut pending: Vec<Visit> = by_rank.iter().rev().map(|&function| Visit::Enter(function)).collect();
    let mut order = Vec::with_capacity(by_rank.len());
    while let Some(visit) = pending.pop() {
        match visit {
            Visit::Leave(function) => order.push(function),
            Visit::Enter(function) if is_entered[function] => {}
            Visit::Enter(function) => {
                is_entered[function] = true;
                pending.push(Visit::Leave(function));
                let mut callees = calls.callees[function].clone();
                callees.sort_unstable_by_key(|&callee| ranks[callee]);
                pending.extend(callees.into_iter().rev().map(Visit::Enter));
            }
        }
    }
    order
}

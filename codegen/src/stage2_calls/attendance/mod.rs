//! Keeps an invocation that has panicked coming to its group's barriers, by predication and a program slice.
//!
//! A barrier that only some of a group reach is undefined. So a panic that a barrier may follow does not return. It
//! makes the invocation a *ghost*, which computes only what decides the barriers that it meets:
//!
//! ```text
//! if (i >= n) return;                 ghost = i >= n;
//! tile[i] = in[i];            =>      if (!ghost) tile[i] = in[i];
//! barrier();                          barrier();
//! out[i] = tile[0];                   if (!ghost) out[i] = tile[0];
//! ```
//!
//! | File | Step |
//! |---|---|
//! | `resume` | Sends each such panic on to the path that its check takes when it passes |
//! | `slice` | Finds the instructions on which the barriers depend |
//! | `predicate` | Makes a ghost skip the others |
//!
//! The failed check may be the one that made an address valid or a loop end. So a ghost reads zero from any address
//! that is computed, and it leaves a loop of barriers after a bounded number of rounds.

mod predicate;
mod resume;
mod slice;
#[cfg(test)]
mod tests;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

use super::exits::{Exits, callers_of};
use crate::support::warps::has_ptx;
use slice::{Slice, Slicer};

/// The declarations that a whole group must call together, by the start of the name without its mangling.
const BARRIERS: &[&str] = &[
    "barrier",
    "work_group_",
    "sub_group_barrier",
    "async_work_group_",
    "wait_group_events",
    "spv_barrier",
    "__spirv_ControlBarrier",
    "__spirv_GroupAsyncCopy",
    "__spirv_GroupWaitEvents",
    "llvm.spv.group.memory.barrier.with.group.sync",
    "llvm.nvvm.barrier",
    "llvm.nvvm.bar.warp.sync",
    "llvm.amdgcn.s.barrier",
    "llvm.amdgcn.wave.barrier",
    "__ockl_wgred_",
];

pub(super) fn is_barrier(function: &Function) -> bool {
    let name = match function.name.strip_prefix("_Z") {
        Some(mangled) => mangled.trim_start_matches(|c: char| c.is_ascii_digit()),
        None => &function.name,
    };
    function.body.is_none() && BARRIERS.iter().any(|start| name.starts_with(start))
        || has_ptx(function, &["bar.", "barrier."])
}

/// The barriers, and the functions that may come to one.
struct Waiting(EntitySet<FuncId>);

impl Waiting {
    fn is_called_by(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Call(callee) if self.0.contains(callee))
    }
}

/// The variable in which a function counts the rounds that it has made as a ghost. It is 0 until a panic.
#[derive(Clone, Copy)]
struct Age(Value);

impl Age {
    fn declare(b: &mut Builder) -> Self {
        let age = Self(b.alloca(TypeId::I32));
        let zero = b.u32(0);
        b.at_entry(|b| age.set(b, zero));
        age
    }

    fn get(self, b: &mut Builder) -> Value {
        b.load(TypeId::I32, self.0, 4)
    }

    fn set(self, b: &mut Builder, age: Value) {
        b.store(self.0, age, 4);
    }

    fn is_ghost(self, b: &mut Builder) -> Value {
        let age = self.get(b);
        b.icmp_imm(IntPredicate::Ne, age, 0)
    }
}

pub fn attend_barriers(module: &mut Module, exits: &Exits) {
    let barriers: Vec<FuncId> = module.live_functions().filter(|(_, f)| is_barrier(f)).map(|(id, _)| id).collect();
    if barriers.is_empty() {
        return;
    }
    let graph = CallGraph::new(module);
    let mut waiting = Waiting(EntitySet::new());
    waiting.0.extend(barriers.iter().copied());
    waiting.0.extend(callers_of(module, &graph, &barriers));
    let has_barriers = |id: &FuncId| waiting.0.contains(*id) && module.functions[*id].body.is_some();
    let functions: Vec<FuncId> = graph.bottom_up().filter(has_barriers).collect();
    // A later pass refuses recursion.
    if functions.iter().any(|&function| graph.is_recursive(function)) {
        return;
    }

    let mut resumed = FxHashMap::default();
    for &function in &functions {
        if let Some(returns) = exits.returns.get(&function)
            && let Some(result) = resume::resume(module, function, returns, &waiting)
        {
            resumed.insert(function, result);
        }
    }
    if resumed.is_empty() {
        return;
    }
    let mut slicer = Slicer::new(module, &graph, &waiting);
    let slices: Vec<Slice> = functions.iter().map(|&function| slicer.slice(function)).collect();

    // A caller comes first, because it asks for the copies of its callees that a ghost may enter.
    let mut copies = FxHashMap::default();
    for (&function, slice) in functions.iter().zip(&slices).rev() {
        let resumed = resumed.get(&function);
        let gives_flag = exits.giving_flags.contains(&function);
        let plan = predicate::Plan { slice, waiting: &waiting, gives_flag };
        if let Some(&copy) = copies.get(&function) {
            let mut b = Builder::new(module, copy);
            let age = inherit_age(&mut b, resumed.map(|resumed| resumed.age));
            let entry = b.body.order[0];
            plan.predicate(&mut b, age, &[entry], &mut copies);
        }
        if let Some(resumed) = resumed {
            plan.predicate(&mut Builder::new(module, function), resumed.age, &resumed.joins, &mut copies);
        }
    }
}

/// Adds a parameter for the caller's age, which the function's own then starts from.
fn inherit_age(b: &mut Builder, own: Option<Age>) -> Age {
    let age = own.unwrap_or_else(|| Age::declare(b));
    let inherited = b.add_param(Param::new(TypeId::I32, Name::default()));
    let entry = &b.body.blocks[b.body.order[0]].insts;
    let first_store = entry.iter().copied().find(|&id| b.body[id].args.first() == Some(&age.0));
    b.body[first_store.expect("an age is set on entry")].args[1] = inherited;
    age
}

/// The blocks that `next` leads to from `starts`, and those themselves.
fn reachable<'a>(
    starts: impl IntoIterator<Item = BlockId>,
    next: impl Fn(BlockId) -> &'a [BlockId],
) -> EntitySet<BlockId> {
    let mut reached = EntitySet::new();
    let mut pending = Vec::from_iter(starts);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(next(block));
        }
    }
    reached
}

/// Makes the phis of `block` name `new` where they named the predecessor `old`.
fn rename_predecessor(body: &mut Body, block: BlockId, old: BlockId, new: BlockId) {
    for phi in body.phis(block).collect::<Vec<_>>() {
        if let Op::Phi(sources) = &mut body[phi].op {
            replace_block(sources, old, new);
        }
    }
}

fn replace_block(blocks: &mut [BlockId], old: BlockId, new: BlockId) {
    for block in blocks.iter_mut().filter(|block| **block == old) {
        *block = new;
    }
}

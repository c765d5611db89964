//! Takes the backward slice of a function's barriers, over data and control dependence.
//!
//! ```text
//! for (s = n / 2; s > 0; s /= 2) {        in the slice
//!     if (i < s) sum[i] += sum[i + s];    not in it
//!     barrier();                          in it
//! }
//! ```
//!
//! Control dependence comes from post-dominators, which are found by iterated intersection. The slice stops at an
//! instruction that a ghost cannot safely run, and the ghost takes zero for that one's result.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

use super::Waiting;
use crate::support::addresses::base_and_offset;
use crate::support::warps::ptx_text;

pub struct Slice {
    /// What a ghost runs in order to meet the right barriers.
    pub needed: EntitySet<InstId>,
    /// What it must not run.
    pub skipped: EntitySet<InstId>,
    /// For each block that can return, the successor on a shortest path that does.
    pub way_out: SecondaryMap<BlockId, Option<BlockId>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Risk {
    /// It only computes a value.
    None,
    /// It cannot fault and no other invocation sees it, so a ghost runs it if a barrier depends on it.
    Private,
    /// It may fault, or be seen.
    Effect,
}

pub struct Slicer<'a> {
    module: &'a Module,
    waiting: &'a Waiting,
    /// The functions that have no loop, no risky division and no instruction of `Risk::Effect`.
    harmless: EntitySet<FuncId>,
    /// The parameters that are in each function's slice, by position.
    needed_params: FxHashMap<FuncId, Vec<usize>>,
}

/// The stores to each variable whose address is only loaded from and stored to.
type Variables = FxHashMap<Value, Vec<InstId>>;

impl<'a> Slicer<'a> {
    pub fn new(module: &'a Module, graph: &CallGraph, waiting: &'a Waiting) -> Self {
        let mut slicer = Self { module, waiting, harmless: EntitySet::new(), needed_params: FxHashMap::default() };
        for id in graph.bottom_up().filter(|&id| !waiting.0.contains(id)) {
            if slicer.is_harmless(&module.functions[id]) {
                slicer.harmless.insert(id);
            }
        }
        slicer
    }

    fn is_harmless(&self, function: &Function) -> bool {
        let Some(body) = &function.body else {
            let types = &self.module.types;
            let is_number = |ty| types.is_int(ty) || types.is_float(ty);
            // PTX may take an address as a number.
            let has_address = ptx_text(function).is_some_and(|text| text.contains('['));
            return !has_address
                && function.result != TypeId::VOID
                && function.params.iter().all(|param| is_number(param.ty));
        };
        let mut seen = EntitySet::new();
        let has_loop = body.order.iter().any(|&block| {
            seen.insert(block);
            body.successors(block).iter().any(|&next| seen.contains(next))
        });
        let variables = variables(body);
        let is_risky = |inst| self.risk(body, &variables, inst) == Risk::Effect || is_risky_division(self.module, inst);
        !has_loop && !body.code().any(|(_, inst)| is_risky(inst))
    }

    fn risk(&self, body: &Body, variables: &Variables, inst: &Inst) -> Risk {
        let module = self.module;
        match inst.op {
            Op::Load { .. } if variables.contains_key(&inst.pointer()) => Risk::None,
            Op::Store { .. } if variables.contains_key(&inst.pointer()) => Risk::Private,
            Op::Load { .. } => {
                let (base, _) = base_and_offset(module, body, inst.pointer());
                let is_fixed = module.as_global(base).is_some()
                    || body.definition(base).is_some_and(|base| matches!(base.op, Op::Alloca { .. }));
                if is_fixed { Risk::Private } else { Risk::Effect }
            }
            Op::Call(callee) if makes_handle(module, callee) => Risk::None,
            Op::Call(callee) if self.harmless.contains(callee) => Risk::Private,
            Op::Unreachable | Op::Kill => Risk::Effect,
            _ if inst.has_effect() && !inst.op.is_terminator() => Risk::Effect,
            _ => Risk::None,
        }
    }

    /// The functions that this one calls must have been sliced.
    pub fn slice(&mut self, function: FuncId) -> Slice {
        let body = self.module.body(function);
        let (cfg, variables) = (Cfg::new(body), variables(body));
        let controllers = controllers(body, &cfg);
        let mut block_of = SecondaryMap::<InstId, Option<BlockId>>::new();
        for &block in &body.order {
            for &id in &body.blocks[block].insts {
                block_of[id] = Some(block);
            }
        }

        let mut pending: Vec<InstId> =
            body.code().filter(|(_, inst)| self.waiting.is_called_by(inst)).map(|(id, _)| id).collect();
        let (mut needed, mut needed_blocks, mut read) = (EntitySet::new(), EntitySet::new(), EntitySet::new());
        while let Some(id) = pending.pop() {
            let inst = &body[id];
            let waits = self.waiting.is_called_by(inst);
            if !waits && self.risk(body, &variables, inst) == Risk::Effect || !needed.insert(id) {
                continue;
            }
            if let Some(block) = block_of[id]
                && needed_blocks.insert(block)
            {
                pending.extend(controllers[block].iter().map(|&controller| body.terminator(controller)));
            }
            match &inst.op {
                &Op::Call(callee) if waits => {
                    pending.extend(self.needed_arguments(callee, inst).iter().filter_map(|arg| arg.as_inst()));
                    continue;
                }
                Op::Phi(sources) => pending.extend(sources.iter().map(|&source| body.terminator(source))),
                Op::Load { .. }
                    if let Some(stores) = variables.get(&inst.pointer())
                        && inst.pointer().as_inst().is_some_and(|variable| read.insert(variable)) =>
                {
                    pending.extend(stores);
                }
                _ => {}
            }
            pending.extend(inst.args.iter().filter_map(|arg| arg.as_inst()));
        }

        let params = (0..body.params.len()).filter(|&position| needed.contains(body.params[position]));
        self.needed_params.insert(function, params.collect());
        let is_skipped = |id, inst: &Inst| !needed.contains(id) && self.risk(body, &variables, inst) != Risk::None;
        let mut skipped = EntitySet::new();
        skipped.extend(body.code().filter(|&(id, inst)| is_skipped(id, inst)).map(|(id, _)| id));
        Slice { needed, skipped, way_out: ways_out(body, &cfg) }
    }

    fn needed_arguments(&self, callee: FuncId, call: &Inst) -> Args {
        if let Some(positions) = self.needed_params.get(&callee) {
            return positions.iter().filter_map(|&position| call.args.get(position).copied()).collect();
        }
        // A reduction or a broadcast has the invocation's own value first. The group must agree on anything else.
        let has_own_value = self.module.types.is_int(call.ty) || self.module.types.is_float(call.ty);
        call.args.iter().copied().skip(usize::from(has_own_value)).collect()
    }
}

/// Whether it is a division of integers whose divisor may be 0 or -1.
pub fn is_risky_division(module: &Module, inst: &Inst) -> bool {
    matches!(inst.op, Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem))
        && module.as_signed(inst.args[1]).is_none_or(|divisor| divisor == 0 || divisor == -1)
}

/// Whether a declaration only names a resource. A shader could not choose between its result and nothing.
fn makes_handle(module: &Module, callee: FuncId) -> bool {
    let Function { name, result, .. } = &module.functions[callee];
    let is_handle = module.types.is_pointer(*result) || module.types.as_opaque(*result).is_some();
    is_handle && (name.starts_with("llvm.spv.") || &**name == "__translate_sampler_initializer")
}

fn variables(body: &Body) -> Variables {
    let is_alloca = |inst: &Inst| matches!(inst.op, Op::Alloca { .. });
    let mut variables: Variables =
        body.code().filter(|(_, inst)| is_alloca(inst)).map(|(id, _)| (id.into(), Vec::new())).collect();
    for (id, inst) in body.code() {
        let accesses = matches!(inst.op, Op::Load { .. } | Op::Store { .. });
        for escaping in &inst.args[usize::from(accesses)..] {
            variables.remove(escaping);
        }
        if matches!(inst.op, Op::Store { .. })
            && let Some(stores) = variables.get_mut(&inst.pointer())
        {
            stores.push(id);
        }
    }
    variables
}

fn returning_blocks(body: &Body) -> impl Iterator<Item = BlockId> {
    body.order.iter().copied().filter(|&block| body[body.terminator(block)].op == Op::Return)
}

/// Searches breadth first, back from the returns.
fn ways_out(body: &Body, cfg: &Cfg) -> SecondaryMap<BlockId, Option<BlockId>> {
    let mut way_out = SecondaryMap::<BlockId, Option<BlockId>>::new();
    let mut pending: VecDeque<BlockId> = returning_blocks(body).collect();
    while let Some(block) = pending.pop_front() {
        for &from in &cfg.predecessors[block] {
            if way_out[from].is_none() {
                way_out[from] = Some(block);
                pending.push_back(from);
            }
        }
    }
    way_out
}

/// For each block, those whose branches decide whether it runs. A path that never returns does not count.
fn controllers(body: &Body, cfg: &Cfg) -> SecondaryMap<BlockId, Vec<BlockId>> {
    // The blocks are numbered from 1, in reverse postorder of the reversed graph. Number 0 follows every return.
    let mut blocks = Vec::new();
    let mut seen = EntitySet::new();
    let mut stack: Vec<(BlockId, usize)> = returning_blocks(body).map(|block| (block, 0)).collect();
    while let Some((block, visited)) = stack.pop() {
        let Some(&from) = cfg.predecessors[block].get(visited) else {
            blocks.push(block);
            continue;
        };
        stack.push((block, visited + 1));
        if seen.insert(from) {
            stack.push((from, 0));
        }
    }
    blocks.reverse();
    let mut numbers = SecondaryMap::<BlockId, Option<usize>>::new();
    for (index, &block) in blocks.iter().enumerate() {
        numbers[block] = Some(index + 1);
    }
    let successors = |block| body.successors(block).iter().filter_map(|&next| numbers[next]);

    let mut post_dominator = vec![0; blocks.len() + 1];
    let (mut solved, mut changed) = (0, true);
    while std::mem::take(&mut changed) {
        for (number, &block) in (1..).zip(&blocks) {
            let nearest_common = successors(block).filter(|&next| next <= solved).reduce(|mut left, mut right| {
                while left != right {
                    let later = if left > right { &mut left } else { &mut right };
                    *later = post_dominator[*later];
                }
                left
            });
            let found = nearest_common.unwrap_or(0);
            changed |= std::mem::replace(&mut post_dominator[number], found) != found;
            solved = solved.max(number);
        }
    }

    let mut controllers = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    for (number, &block) in (1..).zip(&blocks) {
        for mut controlled in successors(block) {
            while controlled != post_dominator[number] && controllers[blocks[controlled - 1]].last() != Some(&block) {
                controllers[blocks[controlled - 1]].push(block);
                controlled = post_dominator[controlled];
            }
        }
    }
    controllers
}

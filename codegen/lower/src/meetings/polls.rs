//! Finds what depends on a *poll*, which is an atomic or volatile read of memory that other invocations may write.
//!
//! The result is followed through values, branches, variables and calls, as it must be for Rust's unoptimised
//! `lock.compare_exchange(..).is_err()`. To take a ticket from a counter is no poll, since that never waits for anyone. Nor is
//! a copy from one volatile place to another.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use spv_infer_ir::edit::addresses::underlying_object;
use spv_infer_ir::edit::ssa::{ValueUse, for_each_use};
use spv_infer_ir::*;

use super::divergence::{Divergence, Variance};

/// The functions that pass on what they poll.
#[derive(Default)]
pub struct Pollers {
    pub by_result: EntitySet<FuncId>,
    pub by_memory: EntitySet<FuncId>,
}

pub struct Polls<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
    pub joins: PostDominators,
    pub pollers: &'a Pollers,
    /// What `copied_loads` gives.
    pub copied: EntitySet<InstId>,
}

pub struct Dependence<'a> {
    /// A value that depends on a poll counts as divergent.
    pub values: Divergence<'a>,
    /// Whether such a value may be in memory that is not the function's own.
    has_escaped: bool,
}

/// Where the values that depend on a poll may have been stored.
#[derive(Default, PartialEq)]
struct PolledMemory {
    objects: FxHashSet<Value>,
    /// A callee, or a store through a pointer of unknown origin, may have put one in any variable.
    is_anywhere: bool,
}

fn is_local(body: &Body, object: Value) -> bool {
    body.definition(object).is_some_and(|inst| matches!(inst.op, Op::Alloca { .. }))
}

/// Whether it is a parameter or a global, and so is none of the function's variables.
fn is_outside(body: &Body, object: Value) -> bool {
    body.definition(object).is_none_or(|inst| inst.op == Op::Param)
}

/// The plain loads whose values only go to volatile stores, outside the function's variables.
pub fn copied_loads(body: &Body) -> EntitySet<InstId> {
    let mut copied = EntitySet::new();
    let mut otherwise_used = EntitySet::new();
    for_each_use(body, |value, ValueUse { user, position, .. }| {
        let user = &body[user];
        let is_copy = matches!((&body[value].op, &user.op, position), (Op::Load { .. }, Op::Store { .. }, 1))
            && user.flags.has(Flags::VOLATILE)
            && !is_local(body, underlying_object(body, user.pointer()));
        if is_copy { &mut copied } else { &mut otherwise_used }.insert(value);
    });
    entity_set(copied.iter().filter(|&load| !otherwise_used.contains(load)))
}

impl Pollers {
    /// Whether an instruction is a poll, a ticket, or a call that passes one on.
    pub fn may_poll(&self, body: &Body, inst: &Inst) -> bool {
        let is_shared = || !is_local(body, underlying_object(body, inst.pointer()));
        match inst.op {
            Op::Atomic(op, ..) => op != AtomicOp::Store && is_shared(),
            Op::Load { .. } => inst.flags.has(Flags::VOLATILE) && is_shared(),
            Op::Call(callee) => self.by_result.contains(callee) || self.by_memory.contains(callee),
            _ => false,
        }
    }
}

impl Polls<'_> {
    fn code(&self, blocks: &[BlockId]) -> impl Iterator<Item = (BlockId, InstId)> {
        blocks.iter().flat_map(|&block| self.body.blocks[block].insts.iter().map(move |&id| (block, id)))
    }

    /// What depends on the polls in `blocks`, if there are any. A counter that is moved back in `undone_in` gives no
    /// tickets, as it may be a semaphore.
    pub fn dependence(&self, blocks: &[BlockId], undone_in: &[BlockId]) -> Option<Dependence<'_>> {
        let body = self.body;
        let ids = || self.code(blocks).map(|(_, id)| id);
        let is_poll = |&id: &InstId| self.pollers.may_poll(body, &body[id]) && !self.takes_ticket(id, undone_in);
        let mut sources = entity_set(ids().filter(|id| !self.copied.contains(*id)).filter(is_poll));
        let mut memory = PolledMemory::default();
        while !sources.is_empty() {
            let variance = |id| if sources.contains(id) { Variance::Divergent } else { Variance::OfOperands };
            let values = Divergence::new(body, &self.joins, None, variance);
            let mut next = PolledMemory { objects: memory.objects.clone(), ..memory };
            self.code(blocks).for_each(|(block, id)| self.note_write(&values, block, &body[id], &mut next));
            if next == memory {
                let has_escaped = memory.is_anywhere || memory.objects.iter().any(|&object| !is_local(body, object));
                return Some(Dependence { values, has_escaped });
            }
            memory = next;
            sources.extend(ids().filter(|&id| self.reads(&body[id], &memory)));
        }
        None
    }

    fn pointers(&self, inst: &Inst) -> impl Iterator<Item = Value> {
        inst.args.iter().copied().filter(|&arg| self.module.types.has_pointers(self.module.type_of(self.body, arg)))
    }

    fn reads(&self, inst: &Inst, memory: &PolledMemory) -> bool {
        let is_written = |pointer| {
            let object = underlying_object(self.body, pointer);
            let may_be_any = !is_outside(self.body, object) && !is_local(self.body, object);
            memory.objects.contains(&object)
                || memory.is_anywhere && !is_outside(self.body, object)
                || may_be_any && memory.objects.iter().any(|&written| is_local(self.body, written))
        };
        match inst.op {
            Op::Load { .. } => is_written(inst.pointer()),
            Op::MemCopy { .. } => is_written(inst.args[1]),
            Op::Call(_) => self.pointers(inst).any(is_written),
            _ => false,
        }
    }

    fn note_write(&self, values: &Divergence, block: BlockId, inst: &Inst, memory: &mut PolledMemory) {
        let takes_poll = inst.args.iter().any(|&arg| values.diverges(arg, block)) || self.reads(inst, memory);
        match inst.op {
            Op::Store { .. } | Op::MemCopy { .. } | Op::MemSet { .. } if takes_poll || values.is_parted(block) => {
                let object = underlying_object(self.body, inst.pointer());
                memory.is_anywhere |= !is_local(self.body, object) && !is_outside(self.body, object);
                memory.objects.insert(object);
            }
            Op::Call(callee) if takes_poll || values.is_parted(block) || self.pollers.by_memory.contains(callee) => {
                memory.objects.extend(self.pointers(inst).map(|pointer| underlying_object(self.body, pointer)));
                memory.is_anywhere |= self.pointers(inst).next().is_some();
            }
            _ => {}
        }
    }

    /// Whether it moves a counter on, and nothing in `blocks` moves that back.
    fn takes_ticket(&self, id: InstId, blocks: &[BlockId]) -> bool {
        let inst = &self.body[id];
        let Op::Atomic(AtomicOp::Add | AtomicOp::Sub | AtomicOp::UIncWrap, ..) = inst.op else { return false };
        let undoes = |other: &Inst| {
            let is_same_step = other.op == inst.op && other.stored_value() == inst.stored_value();
            other.pointer() == inst.pointer() && other.stored_value().is_some() && !is_same_step
        };
        let mut accesses = self.code(blocks).map(|(_, id)| &self.body[id]).filter(|other| other.op.is_access());
        self.module.as_bits(inst.args[1]).is_some_and(|step| step != 0) && !accesses.any(undoes)
    }

    pub fn is_in_result(&self) -> bool {
        let Some(Dependence { values, .. }) = self.dependence(&self.body.order, &self.body.order) else { return false };
        self.body.order.iter().any(|&block| {
            let last = &self.body[self.body.terminator(block)];
            let depends = |&result: &Value| values.is_parted(block) || values.diverges(result, block);
            last.op == Op::Return && last.args.iter().any(depends)
        })
    }

    /// A reference count goes up and down too, and what its last owner writes is nothing to wait for.
    pub fn is_in_memory(&self) -> bool {
        self.dependence(&self.body.order, &[]).is_some_and(|dependence| dependence.has_escaped)
    }
}

//! Runs a whole block in lockstep, as hardware runs a warp, so that every thread attends every barrier.
//!
//! Warps that exchange values through workgroup memory need barriers, and a barrier that only some threads reach is
//! undefined. So the control flow around barriers is linearised. Each thread notes which region it wants `next`, and
//! walks past the others:
//!
//! ```text
//! while (i < n) {                    do {
//!     a();                               if (next == HEAD) { if (i < n) { a(); next = REST; } else { c(); next = 0; } }
//!     barrier();           =>            barrier();
//!     b();                               if (next == REST) { b(); next = HEAD; }
//! }                                  } while (next == HEAD in any thread);
//! c();
//! ```
//!
//! A call that may come to a barrier is treated as one, and tells its callee whether the thread is taking part. No
//! code is copied, and a loop without a barrier stays as it is.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::super::block;
use super::schedule::{Schedule, Step};
use super::separate_helpers;
use crate::stage2_calls::spills::{self, Variables};
use crate::support::by_value::copy_in_callee;
use crate::support::native::core_opcode;

/// What a thread wants next once it has returned. No region has this number, since block 0 is the entry.
const FINISHED: u32 = 0;

fn is_barrier(inst: &Inst) -> bool {
    core_opcode(inst) == Some(spirv::Op::ControlBarrier)
}

pub fn run_in_lockstep(module: &mut Module, kernels: &[FuncId]) -> Result<()> {
    let mut helpers = EntitySet::new();
    helpers.extend(separate_helpers(module, kernels, |_, inst| is_barrier(inst)));
    for function in kernels.iter().copied().chain(helpers.iter()) {
        let mut b = Builder::new(module, function);
        let takes_part = if helpers.contains(function) { prepare_helper(&mut b) } else { b.bool(true) };
        let meetings = start_blocks_at_meetings(&mut b, &helpers)?;
        let (start, mut leaders) = (b.body.order[1], EntitySet::new());
        leaders.extend(meetings.keys().copied().chain([start]));
        let schedule = Schedule::new(&b.body, leaders);
        Lineariser::new(&mut b, &schedule, &meetings, takes_part).run();
        spills::repair(&mut b, &mut Variables);
    }
    Ok(())
}

/// Adds the parameter that says whether the thread takes part. One that does not has no arguments to copy.
fn prepare_helper(b: &mut Builder) -> Value {
    let params = &b.functions[b.function].params;
    let by_value: Vec<usize> = (0..params.len()).filter(|&at| params[at].by_value.is_some()).collect();
    copy_in_callee(b, &by_value);
    b.settle();
    b.add_param(Param::new(TypeId::BOOL, Name::NONE))
}

/// For each block that starts with a barrier or a call of a helper, how many of its instructions every thread runs.
type Meetings = FxHashMap<BlockId, usize>;

/// Also leaves nothing but the allocas in the entry block.
fn start_blocks_at_meetings(b: &mut Builder, helpers: &EntitySet<FuncId>) -> Result<Meetings> {
    let (entry, mut meetings, mut allocas) = (b.body.order[0], Meetings::default(), Vec::new());
    let split = |b: &mut Builder| {
        let rest = b.new_block();
        b.jump(rest);
        b.block = rest;
    };
    b.rewrite(|b, id| {
        if b.block == entry {
            split(b);
        }
        let Inst { ref op, ty, .. } = b.body[id];
        if matches!(op, Op::Alloca { .. }) {
            allocas.push(id);
            return Ok(Rewrite::Remove);
        } else if !is_barrier(&b.body[id]) && !matches!(*op, Op::Call(callee) if helpers.contains(callee)) {
            return Ok(Rewrite::Keep);
        }
        split(b);
        meetings.insert(b.block, if ty == TypeId::VOID { 1 } else { 2 });
        if ty == TypeId::VOID {
            return Ok(Rewrite::Keep);
        }
        // A thread that has left a loop still makes the calls in it, and those must not replace its last result.
        let (result, variable) = (b.emit_like(id, ty, &b.body[id].args.clone()), b.alloca(ty));
        write(b, variable, result);
        Ok(Rewrite::Replace(read(b, variable, ty)))
    })?;
    b.body.blocks[entry].insts.splice(..0, allocas);
    Ok(meetings)
}

fn read(b: &mut Builder, variable: Value, ty: TypeId) -> Value {
    b.load(ty, variable, b.types.align(ty) as u32)
}

fn write(b: &mut Builder, variable: Value, value: Value) {
    b.store(variable, value, b.types.align(b.ty(value)) as u32);
}

struct Lineariser<'a, 'm> {
    b: &'a mut Builder<'m>,
    schedule: &'a Schedule,
    meetings: &'a Meetings,
    takes_part: Value,
    /// The variable that holds the number of the leader that the thread wants to run next.
    next: Value,
    result: Option<Value>,
    /// The regions ahead that an earlier one may have sent a thread to.
    awaited: EntitySet<BlockId>,
    awaited_count: usize,
    may_have_finished: bool,
}

impl<'a, 'm> Lineariser<'a, 'm> {
    fn new(b: &'a mut Builder<'m>, schedule: &'a Schedule, meetings: &'a Meetings, takes_part: Value) -> Self {
        let ty = b.functions[b.function].result;
        let (next, result) = (b.alloca(TypeId::I32), (ty != TypeId::VOID).then(|| b.alloca(ty)));
        let (awaited, may_have_finished) = (EntitySet::new(), b.as_bits(takes_part).is_none());
        Self { b, schedule, meetings, takes_part, next, result, awaited, awaited_count: 0, may_have_finished }
    }

    fn run(mut self) {
        for &step in &self.schedule.steps {
            if let Step::Region(leader) = step {
                self.demote_phis(leader);
            }
        }
        let (entry, start) = (self.b.body.order[0], self.b.body.order[1]);
        self.b.body.blocks[entry].insts.pop();
        self.b.block = entry;
        let (first, finished) = (self.b.u32(start.as_u32()), self.b.u32(FINISHED));
        let wanted = self.b.select(self.takes_part, first, finished);
        write(self.b, self.next, wanted);

        let (mut tops, mut is_head) = (Vec::new(), false);
        for &step in &self.schedule.steps {
            match step {
                Step::Region(leader) => self.region(leader, !tops.is_empty(), is_head),
                Step::StartLoop => {
                    let top = self.b.new_block();
                    self.b.jump(top);
                    self.b.block = top;
                    tops.push(top);
                }
                Step::EndLoop { head } => {
                    let wants_more = self.wants(head);
                    let count = block::sum(self.b, wants_more);
                    let (again, after) = (self.b.icmp_imm(IntPredicate::Ne, count, 0), self.b.new_block());
                    self.b.branch(again, tops.pop().expect("the loop has started"), after);
                    self.b.block = after;
                    self.pass(head);
                }
            }
            is_head = matches!(step, Step::StartLoop);
        }
        let ty = self.b.functions[self.b.function].result;
        let result = self.result.map(|variable| read(self.b, variable, ty));
        self.b.ret(result);
    }

    /// A leader loses its predecessors, so its phis become variables.
    fn demote_phis(&mut self, leader: BlockId) {
        let b = &mut *self.b;
        for phi in b.body.phis(leader).collect::<Vec<_>>() {
            let Inst { op: Op::Phi(sources), ty, args, .. } = b.body[phi].clone() else { unreachable!("it is a phi") };
            let (variable, align) = (b.alloca(ty), b.types.align(ty) as u32);
            for (source, value) in sources.into_iter().zip(args) {
                b.before_terminator(source, |b| write(b, variable, value));
            }
            let load = &mut b.body[phi];
            (load.op, load.args, load.flags) = (Op::Load { align }, Args::from_slice(&[variable]), Flags::NONE);
        }
    }

    fn wants(&mut self, leader: BlockId) -> Value {
        let next = read(self.b, self.next, TypeId::I32);
        self.b.icmp_imm(IntPredicate::Eq, next, leader.as_u32().into())
    }

    /// Notes that no thread is waiting for this region any longer.
    fn pass(&mut self, leader: BlockId) {
        self.awaited_count -= usize::from(self.awaited.remove(leader));
    }

    fn region(&mut self, leader: BlockId, is_in_loop: bool, is_head: bool) {
        self.pass(leader);
        let is_for_all = !is_in_loop && !self.may_have_finished && self.awaited_count == 0;
        let is_wanted = if is_for_all { self.b.bool(true) } else { self.wants(leader) };
        if let Some(&count) = self.meetings.get(&leader) {
            let meeting: Vec<InstId> = self.b.body.blocks[leader].insts.drain(..count).collect();
            if let Inst { op: Op::Call(_), args, .. } = &mut self.b.body[meeting[0]] {
                args.push(is_wanted);
            }
            let current = self.b.block;
            self.b.body.blocks[current].insts.extend(meeting);
        }
        let after = self.b.new_block();
        if is_for_all {
            self.b.jump(leader);
        } else {
            self.b.branch(is_wanted, leader, after);
        }
        for &block in &self.schedule.blocks[&leader] {
            // A round of a loop of regions is one that the whole block makes together.
            self.leave_through(after, block, |target| target != leader || is_head);
        }
        for &successor in &self.schedule.successors[&leader] {
            self.awaited_count += usize::from(self.awaited.insert(successor));
        }
        self.b.block = after;
    }

    /// Sends the block's returns, and its edges to the leaders that `must_wait`, to the end of its region instead.
    fn leave_through(&mut self, after: BlockId, block: BlockId, must_wait: impl Fn(BlockId) -> bool) {
        let terminator = self.b.body.terminator(block);
        let Inst { mut op, args, .. } = self.b.body[terminator].clone();
        if op.targets().is_empty() {
            self.b.body.blocks[block].insts.pop();
            self.b.block = block;
            if let (Some(variable), &[value]) = (self.result, &args[..]) {
                write(self.b, variable, value);
            }
            self.may_have_finished = true;
            return self.go_on(FINISHED, after);
        }
        for target in op.targets_mut() {
            if self.schedule.blocks.contains_key(target) && must_wait(*target) {
                self.b.block = self.b.new_block();
                let leader = std::mem::replace(target, self.b.block);
                self.go_on(leader.as_u32(), after);
            }
        }
        self.b.body[terminator].op = op;
    }

    fn go_on(&mut self, wanted: u32, after: BlockId) {
        let wanted = self.b.u32(wanted);
        write(self.b, self.next, wanted);
        self.b.jump(after);
    }
}

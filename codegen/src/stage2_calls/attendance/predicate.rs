//! Makes a ghost run a function's slice and nothing else that matters, in the blocks that it can reach.
//!
//! ```text
//! %x = load %p                if (!ghost) { %x = load %p; store %x, %q }
//! store %x, %q         =>     %y = phi %x, 0
//! br %x, again, done          br (%y && !ghost), again, done
//! ```
//!
//! A branch outside the slice leads to the same barriers either way, so a ghost takes the shortest way out of it.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

use super::slice::{Slice, is_risky_division};
use super::{Age, Waiting, reachable, rename_predecessor};
use crate::stage2_calls::exits::leave;

/// After this many branches of the slice, a ghost takes the shortest way out of those too.
const OLDEST: i64 = 1 << 16;

pub struct Plan<'a> {
    pub slice: &'a Slice,
    pub waiting: &'a Waiting,
    pub gives_flag: bool,
}

/// For a function that has barriers, the copy of it that takes its caller's age.
type Copies = FxHashMap<FuncId, FuncId>;

enum Step {
    Run(InstId),
    /// Instructions that one test skips together.
    Skip(Vec<InstId>),
}

impl Plan<'_> {
    /// `starts` are the first blocks in which the invocation may be a ghost.
    pub fn predicate(&self, b: &mut Builder, age: Age, starts: &[BlockId], copies: &mut Copies) {
        b.settle();
        let reached = reachable(starts.iter().copied(), |block| b.body.successors(block));
        let blocks: Vec<BlockId> = b.body.order.iter().copied().filter(|&block| reached.contains(block)).collect();
        let mut escaping = used_in_other_blocks(&b.body);
        for block in blocks {
            let terminator = b.body.terminator(block);
            let steps = self.steps(b, block, age, &mut escaping);
            b.body.blocks[block].insts.clear();
            b.block = block;
            for step in steps {
                match step {
                    Step::Run(id) => self.run(b, age, id, copies),
                    Step::Skip(insts) => skip(b, age, &insts, &escaping),
                }
            }
            self.end_block(b, age, block, terminator);
        }
    }

    /// Divides all of a block but its terminator, and adds to `escaping` the values that a later step uses.
    fn steps(&self, b: &Builder, block: BlockId, age: Age, escaping: &mut EntitySet<InstId>) -> Vec<Step> {
        let (&terminator, insts) = b.body.blocks[block].insts.split_last().expect("a block has a terminator");
        let operands = |id: InstId| b.body[id].args.iter().filter_map(|arg| arg.as_inst());
        escaping.extend(operands(terminator));
        // The steps are found last to first. `group` is the `Skip` that is growing.
        let (mut steps, mut group) = (Vec::new(), Vec::new());
        let close = |steps: &mut Vec<Step>, group: &mut Vec<InstId>, escaping: &mut EntitySet<InstId>| {
            let members: FxHashSet<InstId> = group.iter().copied().collect();
            escaping.extend(group.iter().flat_map(|&id| operands(id)).filter(|id| !members.contains(id)));
            if !group.is_empty() {
                steps.push(Step::Skip(group.drain(..).rev().collect()));
            }
        };
        for &id in insts.iter().rev() {
            let inst = &b.body[id];
            let sets_age_on_entry = block == b.body.order[0] && inst.args.first() == Some(&age.0);
            let is_skipped = self.slice.skipped.contains(id) && !sets_age_on_entry;
            // A pure value joins the group if it needs no phi afterwards, which a shader's pointer could not have.
            let may_join = !group.is_empty()
                && !self.slice.needed.contains(id)
                && !escaping.contains(id)
                && !sets_age_on_entry
                && !matches!(inst.op, Op::Phi(_) | Op::Alloca { .. });
            if is_skipped || may_join {
                group.push(id);
            } else {
                close(&mut steps, &mut group, escaping);
                escaping.extend(operands(id));
                steps.push(Step::Run(id));
            }
        }
        close(&mut steps, &mut group, escaping);
        steps.reverse();
        steps
    }

    fn run(&self, b: &mut Builder, age: Age, id: InstId, copies: &mut Copies) {
        b.origin = b.body[id].origin;
        if is_risky_division(b, &b.body[id]) {
            b.body[id].args[1] = safe_divisor(b, age, id);
        }
        if let Op::Call(callee) = b.body[id].op
            && self.waiting.0.contains(callee)
            && b.functions[callee].body.is_some()
        {
            let copy = *copies.entry(callee).or_insert_with(|| {
                let copy = b.module.copy_function(callee);
                // The solver may merge the instances of one function, and this one will have its own signature.
                b.functions[copy].instance_of = None;
                copy
            });
            let age = age.get(b);
            b.body[id].op = Op::Call(copy);
            b.body[id].args.push(age);
        }
        b.body.blocks[b.block].insts.push(id);
    }

    /// Ends what has become of `block` with its terminator.
    fn end_block(&self, b: &mut Builder, age: Age, block: BlockId, terminator: InstId) {
        let inst = b.body[terminator].clone();
        b.origin = inst.origin;
        match inst.op {
            // What a ghost computes may contradict what made this unreachable.
            Op::Unreachable => {
                leave(b, self.gives_flag);
                return;
            }
            Op::Return if !inst.args.is_empty() => {
                let is_ghost = age.is_ghost(b);
                let (exit, onward) = (b.new_block(), b.new_block());
                b.branch(is_ghost, exit, onward);
                b.block = exit;
                leave(b, self.gives_flag);
                b.block = onward;
            }
            Op::Branch(_) | Op::Switch(_) => {
                let must_leave =
                    if self.slice.needed.contains(terminator) { grow_older(b, age) } else { age.is_ghost(b) };
                let way_out = self.slice.way_out[block].unwrap_or(inst.op.targets()[0]);
                let selector = selector_for(b, &inst, way_out);
                b.body[terminator].args[0] = b.select(must_leave, selector, inst.args[0]);
            }
            _ => {}
        }
        b.body.blocks[b.block].insts.push(terminator);
        if b.block != block {
            for &target in inst.op.targets() {
                rename_predecessor(&mut b.body, target, block, b.block);
            }
        }
    }
}

fn used_in_other_blocks(body: &Body) -> EntitySet<InstId> {
    let mut used = EntitySet::new();
    for &block in &body.order {
        let insts = &body.blocks[block].insts;
        let local: FxHashSet<InstId> = insts.iter().copied().collect();
        for inst in insts.iter().map(|&id| &body[id]) {
            let is_phi = matches!(inst.op, Op::Phi(_));
            used.extend(inst.args.iter().filter_map(|arg| arg.as_inst()).filter(|id| is_phi || !local.contains(id)));
        }
    }
    used
}

/// Emits `insts` for all but a ghost. Each one that escapes is moved to a new id, and its old id becomes the phi.
fn skip(b: &mut Builder, age: Age, insts: &[InstId], escaping: &EntitySet<InstId>) {
    b.origin = b.body[insts[0]].origin;
    let is_ghost = age.is_ghost(b);
    let (before, inside, after) = (b.block, b.new_block(), b.new_block());
    b.branch(is_ghost, after, inside);
    let mut moved = FxHashMap::<Value, Value>::default();
    for &id in insts {
        for arg in &mut b.body[id].args {
            *arg = moved.get(arg).copied().unwrap_or(*arg);
        }
        if !escaping.contains(id) {
            b.body.blocks[inside].insts.push(id);
            continue;
        }
        let inst = b.body[id].clone();
        let nothing = if b.types.as_opaque(inst.ty).is_some() { b.undef(inst.ty) } else { b.zero(inst.ty) };
        let new = b.body.insts.push(inst);
        moved.insert(id.into(), new.into());
        let phi = &mut b.body[id];
        phi.op = Op::Phi([inside, before].into_iter().collect());
        (phi.args, phi.flags) = (Args::from_slice(&[new.into(), nothing]), Flags::NONE);
        b.body.blocks[inside].insts.push(new);
        b.body.blocks[after].insts.push(id);
    }
    b.block = inside;
    b.jump(after);
    b.block = after;
}

/// Gives a ghost 1 in place of a divisor that could fault.
fn safe_divisor(b: &mut Builder, age: Age, division: InstId) -> Value {
    let [_, divisor] = b.body[division].operands();
    let successor = b.binary_imm(BinOp::Add, divisor, 1);
    let is_zero_or_minus_one = b.icmp_imm(IntPredicate::Ule, successor, 1);
    let ty = b.ty(divisor);
    let one = b.int(ty, 1);
    let safe = b.select(is_zero_or_minus_one, one, divisor);
    let is_ghost = age.is_ghost(b);
    b.select(is_ghost, safe, divisor)
}

/// Counts one more round if this is a ghost, and gives whether it has made too many.
fn grow_older(b: &mut Builder, age: Age) -> Value {
    let rounds = age.get(b);
    let is_ghost = b.icmp_imm(IntPredicate::Ne, rounds, 0);
    let step = b.resize(is_ghost, TypeId::I32, false);
    let rounds = b.binary(BinOp::Add, rounds, step);
    age.set(b, rounds);
    b.icmp_imm(IntPredicate::Ugt, rounds, OLDEST)
}

/// A condition or selector for which a branch or a switch goes to `target`.
fn selector_for(b: &mut Builder, branch: &Inst, target: BlockId) -> Value {
    let (ty, targets) = (b.ty(branch.args[0]), branch.op.targets());
    if matches!(branch.op, Op::Branch(_)) {
        return b.bool(targets[0] == target);
    }
    // A switch has its default first among its targets, where it has its selector among its arguments.
    if let Some(case) = (1..targets.len()).find(|&case| targets[case] == target) {
        return branch.args[case];
    }
    let cases: FxHashSet<Value> = branch.args[1..].iter().copied().collect();
    let unlisted = (0..=cases.len() as i64).map(|number| b.int(ty, number)).find(|value| !cases.contains(value));
    unlisted.unwrap_or(branch.args[0])
}

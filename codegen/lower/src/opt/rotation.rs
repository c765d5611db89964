//! Undoes loop rotation, which spares a CPU one jump in each round.
//!
//! ```text
//! if (0 < n) {                                      for (i = 0; i < n; i++)
//!     i = 0;                                =>          body();
//!     do body(); while (++i != n);
//! }
//! ```
//!
//! On a GPU the guard is a construct of its own, with its own mask and its own copy of each result.

use cranelift_entity::EntitySet;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::edges::take_incoming;
use spv_infer_ir::edit::ssa::defining_blocks;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

/// How many instructions deep the two tests are compared.
const DEPTH: u32 = 5;
/// What was hoisted out of the loop will run even if the loop does not, so there may be only this much.
const MOST_HOISTED: usize = 32;

pub fn unrotate(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in crate::opt::worth_improving(module) {
        let body = module.body(function);
        let mut loops = rotated_loops(module, body);
        if loops.is_empty() || body.blocks.values().any(|block| block.converges_in.is_some()) {
            continue;
        }
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        let homes = defining_blocks(body);
        loops.retain(|it| it.has_no_other_ways_in(&cfg, &dominators));
        let is_before = |value: Value, block| {
            value.as_inst().and_then(|id| homes[id].expand()).is_none_or(|home| dominators.dominates(home, block))
        };
        let tests: Vec<Option<Test>> = (loops.iter())
            .map(|it| {
                Matcher { module, body, rotated: it, is_invariant: &|value| is_before(value, it.preheader) }.test()
            })
            .collect();
        let b = &mut Builder::new(module, function);
        let mut edited = EntitySet::new();
        for (rotated, test) in loops.iter().zip(tests) {
            let Some(test) = test else { continue };
            if [rotated.guard, rotated.latch].iter().all(|&block| !edited.contains(block)) {
                edited.extend([rotated.guard, rotated.latch]);
                rotated.test_first(b, &test);
            }
        }
        b.settle();
        b.body.remove_dead_code();
    }
    Ok(())
}

struct RotatedLoop {
    guard: BlockId,
    /// The block from which the loop is entered. It may be the guard.
    preheader: BlockId,
    header: BlockId,
    latch: BlockId,
    /// The block from which the latch's way out reaches the exit. It is the latch, or is empty.
    last: BlockId,
    exit: BlockId,
}

/// The target of a block that ends in a jump.
fn jump_target(body: &Body, block: BlockId) -> Option<BlockId> {
    if let Op::Jump(target) = body[body.terminator(block)].op { Some(target) } else { None }
}

fn rotated_loops(module: &Module, body: &Body) -> Vec<RotatedLoop> {
    let mut loops = Vec::new();
    for &guard in &body.order {
        if let Op::Branch([first, second]) = body[body.terminator(guard)].op {
            let ways = [(first, second), (second, first)];
            loops.extend(
                ways.into_iter().filter_map(|(inward, exit)| RotatedLoop::under(module, body, guard, inward, exit)),
            );
        }
    }
    loops
}

/// Whether it is harmless to run an instruction that the program would have skipped.
fn may_speculate(module: &Module, body: &Body, inst: &Inst) -> bool {
    use BinOp::*;
    match inst.op {
        Op::Binary(UDiv | SDiv | URem | SRem) => module.as_signed(inst.args[1]).is_some_and(|divisor| divisor > 0),
        Op::Load { .. } => module.types.space(module.type_of(body, inst.pointer())) == Some(Space::INPUT),
        Op::Native(native) => native.kind == NativeKind::Lanewise,
        Op::Phi(_) | Op::ExtractLane | Op::InsertLane => false,
        _ => !inst.has_effect(),
    }
}

impl RotatedLoop {
    fn under(module: &Module, body: &Body, guard: BlockId, inward: BlockId, exit: BlockId) -> Option<Self> {
        let (preheader, header) = match body.phis(inward).next() {
            Some(_) => (guard, inward),
            None => (inward, jump_target(body, inward)?),
        };
        let Op::Phi(sources) = &body[body.phis(header).next()?].op else { unreachable!("it is a phi") };
        let [first, second] = sources[..] else { return None };
        let latch = if first == preheader { second } else { first };
        let Op::Branch(targets) = body[body.terminator(latch)].op else { return None };
        let outward = targets[usize::from(targets[0] == header)];
        let leads_on = body.blocks[outward].insts.len() == 1 && jump_target(body, outward) == Some(exit);
        let last = if outward == exit { latch } else { leads_on.then_some(outward)? };
        let (_, hoisted) = body.blocks[preheader].insts.split_last()?;
        let can_hoist =
            hoisted.len() <= MOST_HOISTED && hoisted.iter().all(|&id| may_speculate(module, body, &body[id]));
        (exit != header && (preheader == guard || can_hoist)).then_some(Self {
            guard,
            preheader,
            header,
            latch,
            last,
            exit,
        })
    }

    fn has_no_other_ways_in(&self, cfg: &Cfg, dominators: &Dominators) -> bool {
        let has_one_way_in = |block: BlockId, alias| block == alias || cfg.predecessors[block].len() == 1;
        dominators.dominates(self.header, self.latch)
            && !dominators.dominates(self.header, self.guard)
            && has_one_way_in(self.preheader, self.guard)
            && has_one_way_in(self.last, self.latch)
    }

    /// Adds a block ahead of the header, which takes over its phis and makes the test.
    fn test_first(&self, b: &mut Builder, test: &Test) {
        let &Self { guard, preheader, header, latch, last, exit } = self;
        let top = b.new_block();
        let phi_count = b.body.phis(header).count();
        let phis: Vec<InstId> = b.body.blocks[header].insts.drain(..phi_count).collect();
        b.body.blocks[top].insts.clone_from(&phis);
        b.body.blocks[top].unrolling = b.body.blocks[header].unrolling.take();
        b.block = top;
        for result in b.body.phis(exit).collect::<Vec<_>>() {
            let skipped = take_incoming(&mut b.body, result, guard);
            let finished = take_incoming(&mut b.body, result, last);
            let is_same = |&&phi: &&InstId| {
                is_same(&b.body, b.body.incoming(phi, preheader), skipped, DEPTH)
                    && is_same(&b.body, b.body.incoming(phi, latch), finished, DEPTH)
            };
            let value = match phis.iter().find(is_same) {
                Some(&phi) => phi.into(),
                None if skipped == finished => skipped,
                None => b.phi(b.body[result].ty, &[(preheader, skipped), (latch, finished)]),
            };
            b.body.add_incoming(result.into(), top, value);
        }
        let goes_on = test.build(b);
        b.branch(goes_on, header, exit);
        for (from, to) in [(guard, preheader), (preheader, top), (latch, top)] {
            b.block = from;
            b.body.blocks[from].insts.pop();
            b.jump(to);
        }
    }
}

/// Whether two values are computed alike, from the same values.
fn is_same(body: &Body, left: Value, right: Value, depth: u32) -> bool {
    left == right
        || alike(body, left, right).is_some_and(|(left, right)| {
            depth > 0 && left.args.iter().zip(&right.args).all(|(&left, &right)| is_same(body, left, right, depth - 1))
        })
}

/// The instructions that give two values, if they do the same cheap thing to their operands.
fn alike(body: &Body, left: Value, right: Value) -> Option<(&Inst, &Inst)> {
    use BinOp::*;
    let left = body.definition(left)?;
    let right = body.definition(right)?;
    let is_cheap = matches!(
        left.op,
        Op::Binary(Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | FAdd | FSub | FMul)
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Select
            | Op::Extract(_)
    );
    (is_cheap && left.op == right.op && left.ty == right.ty).then_some((left, right))
}

/// Whether the loop goes on, in terms of its header's phis.
enum Test {
    Value(Value),
    Not(Box<Test>),
    Compare(IntPredicate, Box<[Test; 2]>),
    /// This instruction, with other operands.
    Like(InstId, Vec<Test>),
}

impl Test {
    fn build(&self, b: &mut Builder) -> Value {
        match self {
            &Self::Value(value) => value,
            Self::Not(test) => {
                let opposite = test.build(b);
                b.not(opposite)
            }
            Self::Compare(predicate, operands) => {
                let [left, right] = operands.each_ref().map(|it| it.build(b));
                b.icmp(*predicate, left, right)
            }
            Self::Like(model, operands) => {
                let operands: Args = operands.iter().map(|it| it.build(b)).collect();
                let Inst { op, ty, .. } = b.body[*model].clone();
                b.emit(op, ty, &operands)
            }
        }
    }
}

/// Looks for one test that is the guard's on the way in, and the latch's on the way round.
struct Matcher<'a> {
    module: &'a Module,
    body: &'a Body,
    rotated: &'a RotatedLoop,
    is_invariant: &'a dyn Fn(Value) -> bool,
}

type Comparison = (IntPredicate, Value, Value);

impl Matcher<'_> {
    fn test(&self) -> Option<Test> {
        let body = self.body;
        let [(entering, enters_if), (repeating, repeats_if)] = [self.rotated.guard, self.rotated.latch].map(|block| {
            let branch = &body[body.terminator(block)];
            let first = branch.op.targets()[0];
            (branch.args[0], first == self.rotated.header || first == self.rotated.preheader && first != block)
        });
        if let (Some(entering), Some(repeating)) =
            (self.comparison(entering, enters_if), self.comparison(repeating, repeats_if))
        {
            let both_ways = |it: Comparison| [it, (it.0.swapped(), it.2, it.1)];
            let mut pairs =
                both_ways(entering).into_iter().flat_map(|it| both_ways(repeating).map(|other| (it, other)));
            return pairs.find_map(|(entering, repeating)| self.common_comparison(entering, repeating));
        }
        let test = self.common(entering, repeating, DEPTH).filter(|_| enters_if == repeats_if)?;
        Some(if enters_if { test } else { Test::Not(test.into()) })
    }

    /// What holds if `condition` is `outcome`.
    fn comparison(&self, condition: Value, outcome: bool) -> Option<Comparison> {
        let inst = self.body.definition(condition)?;
        let Op::ICmp(predicate) = inst.op else { return None };
        Some((if outcome { predicate } else { predicate.inverse() }, inst.args[0], inst.args[1]))
    }

    fn common_comparison(&self, entering: Comparison, (predicate, next, bound): Comparison) -> Option<Test> {
        let compare = |predicate, operands| Some(Test::Compare(predicate, Box::new(operands)));
        let common = |first, later| self.common(first, later, DEPTH);
        if entering.0 == predicate
            && let (Some(left), Some(right)) = (common(entering.1, next), common(entering.2, bound))
        {
            return compare(predicate, [left, right]);
        }
        // A counter that starts short of its bound, and moves by one, is short of it until it is equal to it.
        let counter = |phi| Some((phi, Induction::of(self.module, self.body, phi)?));
        let mut counters = self.body.phis(self.rotated.header).filter_map(counter);
        let (phi, counter) = counters.find(|(_, it)| is_same(self.body, it.next, next, DEPTH))?;
        let (order, limit) = self.as_strict(entering, counter.start)?;
        let is_short = match (counter.step, order) {
            (1, Slt | Ult) | (-1, Sgt | Ugt) => [Ne, order].contains(&predicate),
            // Nothing is below 0 as an unsigned number.
            (_, Ne) if self.module.as_bits(counter.start) == Some(0) && predicate == Ult => {
                return compare(Ult, [Test::Value(phi.into()), common(limit, bound)?]);
            }
            _ => false,
        };
        compare(order, [Test::Value(phi.into()), common(limit, bound).filter(|it| is_short && self.is_fixed(it))?])
    }

    /// The comparison as `start < limit`, `start > limit` or `start != limit`, though LLVM may write `1 <= n` for `0 < n`.
    fn as_strict(&self, (predicate, first, limit): Comparison, start: Value) -> Option<(IntPredicate, Value)> {
        if is_same(self.body, first, start, DEPTH) {
            return Some((predicate, limit));
        }
        let start = self.module.as_signed(start).filter(|start| (0..i8::MAX.into()).contains(start))?;
        let strict = [(Sle, Slt), (Ule, Ult)].into_iter().find(|&(loose, _)| loose == predicate)?.1;
        (self.module.as_signed(first)? == start + 1).then_some((strict, limit))
    }

    fn is_fixed(&self, test: &Test) -> bool {
        matches!(*test, Test::Value(value) if (self.is_invariant)(value))
    }

    fn common(&self, first: Value, later: Value, depth: u32) -> Option<Test> {
        let RotatedLoop { preheader, header, latch, .. } = *self.rotated;
        let body = self.body;
        if is_same(body, first, later, depth) && (self.is_invariant)(first) {
            return Some(Test::Value(first));
        }
        let is_it = |&phi: &InstId| {
            is_same(body, body.incoming(phi, preheader), first, depth)
                && is_same(body, body.incoming(phi, latch), later, depth)
        };
        if let Some(phi) = body.phis(header).find(is_it) {
            return Some(Test::Value(phi.into()));
        }
        let (first_inst, later_inst) = alike(body, first, later).filter(|_| depth > 0)?;
        let operands =
            first_inst.args.iter().zip(&later_inst.args).map(|(&it, &other)| self.common(it, other, depth - 1));
        Some(Test::Like(later.as_inst()?, operands.collect::<Option<_>>()?))
    }
}

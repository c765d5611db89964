//! Runs random control-flow graphs with a panic at each check in turn, and compares with a direct walk of the graph.

use spv_infer_core::ir::*;

use crate::stage2_calls::messages::TRAP;
use crate::stage2_calls::return_on_panic;
use crate::support::testing::{self, Random};

/// A walk returns once it has been through this many nodes.
const LONGEST_WALK: u32 = 24;

struct Node {
    has_effect: bool,
    has_check: bool,
    has_barrier: bool,
    /// The bit of the input for the current step chooses between these.
    next: [usize; 2],
}

/// Hashes of the nodes whose barriers and effects were reached, in order.
#[derive(Debug, Default, PartialEq)]
struct Trace {
    barriers: u32,
    effects: u32,
}

/// The last node returns. The check at step `failing` fails.
fn walk(nodes: &[Node], input: u32, failing: u32) -> Trace {
    let (mut trace, mut at, mut has_panicked) = (Trace::default(), 0, false);
    let record = |hash: &mut u32, at: usize| *hash = hash.wrapping_mul(31).wrapping_add(at as u32 + 1);
    for step in 0.. {
        let node = &nodes[at];
        has_panicked |= node.has_check && step == failing;
        if node.has_effect && !has_panicked {
            record(&mut trace.effects, at);
        }
        if node.has_barrier {
            record(&mut trace.barriers, at);
        }
        if at == nodes.len() - 1 {
            break;
        }
        at = if step >= LONGEST_WALK { nodes.len() - 1 } else { node.next[(input >> step) as usize & 1] };
    }
    trace
}

fn build(b: &mut Builder, nodes: &[Node], [trap, barrier, effect]: [FuncId; 3]) {
    let [input, failing] = b.params()[..] else { unreachable!("there are two parameters") };
    let (steps, zero) = (b.alloca(TypeId::I32), b.u32(0));
    b.store(steps, zero, 4);
    let blocks: Vec<BlockId> = nodes.iter().map(|_| b.new_block()).collect();
    let (fail, last) = (b.new_block(), blocks[nodes.len() - 1]);
    b.jump(blocks[0]);
    for (number, (node, &block)) in (1..).zip(nodes.iter().zip(&blocks)) {
        b.block = block;
        let (step, number) = (b.load(TypeId::I32, steps, 4), b.u32(number));
        if node.has_check {
            let (fails, onward) = (b.icmp(IntPredicate::Eq, step, failing), b.new_block());
            b.branch(fails, fail, onward);
            b.block = onward;
        }
        for (callee, is_called) in [(effect, node.has_effect), (barrier, node.has_barrier)] {
            if is_called {
                b.call(callee, &[number]);
            }
        }
        if block == last {
            b.ret(None);
            continue;
        }
        let next_step = b.binary_imm(BinOp::Add, step, 1);
        b.store(steps, next_step, 4);
        let shifted = b.binary(BinOp::LShr, input, step);
        let (bit, one, two) = (b.binary_imm(BinOp::And, shifted, 1), b.u32(1), b.u32(2));
        let is_over = b.icmp_imm(IntPredicate::Uge, step, LONGEST_WALK.into());
        let selector = b.select(is_over, two, bit);
        b.switch(selector, blocks[node.next[0]], &[(one, blocks[node.next[1]]), (two, last)]);
    }
    b.block = fail;
    b.call(trap, &[]);
    b.emit(Op::Unreachable, TypeId::VOID, &[]);
}

/// Makes the function return its `Trace`, with the barriers in the low half.
fn return_trace(b: &mut Builder, barrier: FuncId) {
    let (hashes, zero) = ([b.alloca(TypeId::I32), b.alloca(TypeId::I32)], b.u32(0));
    b.at_entry(|b| hashes.map(|hash| b.store(hash, zero, 4)));
    let pair = b.types.vector(TypeId::I32, 2);
    b.module.functions[b.function].result = pair;
    let lower = |b: &mut Builder, id: InstId| match b.body[id].op {
        Op::Call(callee) => {
            let hash = hashes[usize::from(callee != barrier)];
            let old = b.load(TypeId::I32, hash, 4);
            let scaled = b.binary_imm(BinOp::Mul, old, 31);
            let new = b.binary(BinOp::Add, scaled, b.body[id].args[0]);
            b.store(hash, new, 4);
            Ok(Rewrite::Remove)
        }
        Op::Return => {
            let halves = hashes.map(|hash| b.load(TypeId::I32, hash, 4));
            b.body[id].args = Args::from_slice(&[b.join_lanes(pair, &halves)]);
            Ok(Rewrite::Keep)
        }
        _ => Ok(Rewrite::Keep),
    };
    b.rewrite(lower).unwrap();
}

#[test]
fn a_panic_stops_the_effects_and_none_of_the_barriers() {
    let mut random = Random::new(7);
    for round in 0..400 {
        let count = 2 + random.below(9);
        let random_node = |_| Node {
            has_effect: random.below(2) == 0,
            has_check: random.below(2) == 0,
            has_barrier: random.below(4) == 0,
            next: [0; 2].map(|_| random.below(count) as usize),
        };
        let nodes: Vec<Node> = (0..count).map(random_node).collect();

        let mut module = testing::empty_module(64);
        let declarations = [(TRAP, &[][..]), ("_Z7barrierj", &[TypeId::I32]), ("effect", &[TypeId::I32])]
            .map(|(name, params)| module.functions.push(Function::new(name, params, TypeId::VOID)));
        let function = testing::new_function(&mut module, &[TypeId::I32; 2], TypeId::VOID);
        build(&mut Builder::new(&mut module, function), &nodes, declarations);
        return_on_panic(&mut module).unwrap();
        verify(&module).unwrap();
        return_trace(&mut Builder::new(&mut module, function), declarations[1]);

        for failing in 0..=LONGEST_WALK {
            let input = random.next() as u32;
            let halves = testing::call(&module, function, &[input.into(), failing.into()]);
            let trace = Trace { barriers: halves as u32, effects: (halves >> 32) as u32 };
            assert_eq!(trace, walk(&nodes, input, failing), "round {round}, with a panic at step {failing}");
        }
    }
}

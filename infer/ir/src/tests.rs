//! The IR's graph algorithms and constant folding against their definitions.

use cranelift_entity::EntityRef;
use fastrand::Rng;

use crate::testing::oracle::{INTEGER_OPS, compare, evaluate, new_function, signed};
use crate::*;

/// Each node's successors, with repeats, self-loops and irreducible cycles.
fn random_graph(rng: &mut Rng) -> Vec<Vec<usize>> {
    let count = rng.usize(2..12);
    // As in a function, nothing leads back to node 0.
    (0..count).map(|_| (0..rng.usize(0..4)).map(|_| rng.usize(1..count)).collect()).collect()
}

fn reaches(graph: &[Vec<usize>], from: usize, to: usize, avoided: Option<usize>) -> bool {
    let mut seen = vec![false; graph.len()];
    let mut pending = vec![from];
    while let Some(node) = pending.pop() {
        if Some(node) != avoided && !seen[node] {
            seen[node] = true;
            pending.extend(&graph[node]);
        }
    }
    seen[to]
}

fn body_of(graph: &[Vec<usize>]) -> Body {
    let (mut module, function) = new_function(&[]);
    let mut b = Builder::new(&mut module, function);
    for _ in 1..graph.len() {
        b.new_block();
    }
    for (node, successors) in graph.iter().enumerate() {
        b.block = BlockId::new(node);
        let targets = successors.iter().map(|&next| BlockId::new(next)).collect();
        b.emit(if successors.is_empty() { Op::Return } else { Op::Switch(targets) }, TypeId::VOID, &[]);
    }
    drop(b);
    module.body(function).clone()
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1500 {
        let graph = random_graph(&mut rng);
        let body = body_of(&graph);
        assert_eq!(body.order.len(), (0..graph.len()).filter(|&node| reaches(&graph, 0, node, None)).count());
        let dominators = Dominators::new(&body, &Cfg::new(&body));
        for (position, &below) in body.order.iter().enumerate() {
            let dominates = |above: BlockId| !reaches(&graph, 0, below.index(), Some(above.index()));
            for &above in &body.order {
                assert_eq!(dominators.dominates(above, below), dominates(above), "{above} and {below} in {graph:?}");
            }
            // Each block comes after its dominators, so the nearest of them is the last.
            assert!(!body.order[position + 1..].iter().copied().any(dominates), "{below} in {graph:?}");
            let nearest = body.order[..position].iter().copied().rfind(|&above| dominates(above));
            assert_eq!(dominators.parent(below), nearest, "{below} in {graph:?}");
        }
    }
}

#[test]
fn a_component_holds_the_nodes_that_reach_each_other() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1500 {
        let graph = random_graph(&mut rng);
        let successors = |node: BlockId| graph[node.index()].iter().map(|&next| BlockId::new(next));
        let components = Components::new(graph.len(), successors);
        assert_eq!(components.iter().flatten().count(), graph.len());
        for (number, nodes) in (0..).zip(components.iter()) {
            assert!(nodes.iter().all(|&node| components.number(node) == number));
        }
        for (a, b) in (0..graph.len()).flat_map(|a| (0..graph.len()).map(move |b| (a, b))) {
            let order = components.number(BlockId::new(a)).cmp(&components.number(BlockId::new(b)));
            match (reaches(&graph, a, b, None), reaches(&graph, b, a, None)) {
                (true, true) => assert!(order.is_eq(), "{a} and {b} in {graph:?}"),
                (true, false) => assert!(order.is_gt(), "{a} and {b} in {graph:?}"),
                (false, _) => assert!(order.is_ne(), "{a} and {b} in {graph:?}"),
            }
        }
    }
}

const WIDTHS: [u32; 7] = [1, 4, 8, 31, 32, 33, 64];

/// Every number of a narrow width, or those at the edges of a wide one.
fn samples(bits: u32) -> Vec<u64> {
    if bits <= 4 {
        return (0..1 << bits).collect();
    }
    let ones = u64::MAX >> (64 - bits);
    vec![0, 1, 2, 7, u64::from(bits) - 1, bits.into(), ones / 3, ones / 2, ones / 2 + 1, ones - 1, ones]
}

fn pairs(bits: u32) -> impl Iterator<Item = (u64, u64)> {
    samples(bits).into_iter().flat_map(move |left| samples(bits).into_iter().map(move |right| (left, right)))
}

#[test]
fn folded_arithmetic_has_the_value_that_the_instruction_would() {
    for bits in WIDTHS {
        let (mut module, function) = new_function(&[]);
        let mut b = Builder::new(&mut module, function);
        let ty = b.types.int(bits);
        let unknown = b.add_param(Param::new(ty, Name::NONE));
        for (op, (left, right)) in INTEGER_OPS.into_iter().flat_map(|op| pairs(bits).map(move |pair| (op, pair))) {
            let constants = [left, right].map(|number| b.int(ty, number as i64));
            // With one operand unknown, the builder may still apply an identity.
            for (args, hidden) in [(constants, 0), ([unknown, constants[1]], left), ([constants[0], unknown], right)] {
                let result = b.binary(op, args[0], args[1]);
                let folded = if result == unknown { Some(hidden) } else { b.as_bits(result) };
                match (folded, evaluate(op, left, right, bits)) {
                    (Some(folded), Some(expected)) => assert_eq!(folded, expected, "i{bits} {left} {op:?} {right}"),
                    // Anything may stand for poison.
                    (Some(_), None) => {}
                    (None, _) => {
                        let emitted = b.body.definition(result).unwrap();
                        assert_eq!((&emitted.op, emitted.operands()), (&Op::Binary(op), args));
                    }
                }
            }
        }
    }
}

#[test]
fn comparisons_and_casts_of_constants_are_folded() {
    use IntPredicate::*;
    let (mut module, function) = new_function(&[]);
    let mut b = Builder::new(&mut module, function);
    for bits in WIDTHS {
        let ty = b.types.int(bits);
        for (left, right) in pairs(bits) {
            let constants = [left, right].map(|number| b.int(ty, number as i64));
            for predicate in [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle] {
                let result = b.icmp(predicate, constants[0], constants[1]);
                let expected = compare(predicate, left, right, bits).into();
                assert_eq!(b.as_bits(result), Some(expected), "i{bits} {left} {predicate:?} {right}");
            }
        }
        for (number, to_bits) in samples(bits).into_iter().flat_map(|number| WIDTHS.map(|to| (number, to))) {
            let constant = b.int(ty, number as i64);
            let to = b.types.int(to_bits);
            for (is_signed, meant) in [(false, i128::from(number)), (true, signed(number, bits).into())] {
                let result = b.resize(constant, to, is_signed);
                assert_eq!(b.as_bits(result), Some(meant.rem_euclid(1 << to_bits) as u64), "i{bits} {meant}");
            }
        }
    }
}

#[test]
fn an_analysis_is_computed_again_only_after_an_edit() {
    let (mut module, callee) = new_function(&[]);
    Builder::new(&mut module, callee).ret(None);
    let before = module.call_graph();
    assert!(std::sync::Arc::ptr_eq(&before, &module.call_graph()));
    let count = |module: &Module| *module.analysis(|module| Ok(module.functions.len())).unwrap();
    assert_eq!(count(&module), 1);
    assert_eq!(*module.analysis::<usize>(|_| unreachable!("nothing has changed")).unwrap(), 1);

    let wrapper = module.add_wrapper(callee, "wrapper");
    assert_eq!(module.call_graph().callees[wrapper][..], [callee]);
    assert_eq!(count(&module), 2);
    module.functions[wrapper].body = None;
    assert!(module.call_graph().called().is_empty());
}

#[test]
fn a_compacted_body_is_the_same_code_in_order() {
    let (mut module, function) = new_function(&[TypeId::I32]);
    let mut b = Builder::new(&mut module, function);
    let entry = b.block;
    let exit = b.new_block();
    let header = b.new_block();
    b.block = exit;
    b.ret(None);
    b.block = entry;
    b.jump(header);
    b.block = header;
    let start = b.params()[0];
    let counter = b.phi(TypeId::I32, &[(entry, start)]);
    for _ in 0..20_000 {
        b.emit(Op::Binary(BinOp::Add), TypeId::I32, &[counter, start]);
    }
    let next = b.emit(Op::Binary(BinOp::Mul), TypeId::I32, &[counter, start]);
    b.body.add_incoming(counter, header, next);
    let repeats = b.icmp_imm(IntPredicate::Ult, next, 100);
    b.branch(repeats, header, exit);
    drop(b);
    module.remove_dead_code();
    module.compact();

    let body = module.body(function);
    let numbers = |inst: &Inst| inst.args.iter().filter_map(|arg| Some(arg.as_inst()?.index())).collect();
    let operands: Vec<Vec<usize>> = body.insts.values().map(numbers).collect();
    assert_eq!(operands, [&[][..], &[], &[0, 3], &[2, 0], &[3], &[4], &[]]);
    assert_eq!(body.successors(BlockId::new(1)), [1, 2].map(BlockId::new));
    assert_eq!(body[InstId::new(2)].op, Op::Phi([0, 1].map(BlockId::new).into()));
}

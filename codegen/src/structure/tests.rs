//! Structures random graphs, and compares what they compute before and after.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_targets::testing::{Random, call, empty_module, new_function};

use super::loops::Loops;
use super::{structure_function, verify};

/// After this many blocks, every path returns.
const FUEL: i64 = 60;

/// Each block's successors, with repeats. No edge leads to block 0.
fn random_graph(random: &mut Random, most_blocks: u64) -> Vec<Vec<usize>> {
    let count = 2 + random.below(most_blocks) as usize;
    let backward_odds = 2 + random.below(10);
    let mut successors = |block: usize| {
        let width = if block + 1 == count { 0 } else { random.one_of(&[0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5]) };
        let mut target = |_| match random.below(backward_odds) {
            0 => 1 + random.below(count as u64 - 1) as usize,
            _ => (block + 1 + random.below(4) as usize).min(count - 1),
        };
        (0..width).map(&mut target).collect()
    };
    (0..count).map(&mut successors).collect()
}

/// A function whose result hashes the path that it took. Each block also reads a value of its immediate dominator, so
/// that structuring must keep values available as well as keep the path.
fn build(module: &mut Module, graph: &[Vec<usize>]) -> FuncId {
    let function = new_function(module, &[TypeId::I32], TypeId::I32);
    let mut b = Builder::new(module, function);
    let blocks: Vec<BlockId> = graph.iter().map(|_| b.new_block()).collect();
    let entry = b.block;
    let start = [b.params()[0], b.u32(0)];
    b.jump(blocks[0]);
    let mut phis = Vec::new();
    let mut edges = vec![(entry, 0, start)];
    let mut mixes = Vec::new();
    for (number, successors) in graph.iter().enumerate() {
        b.block = blocks[number];
        let [hash, steps] = [(); 2].map(|()| b.phi(TypeId::I32, &[]));
        phis.push([hash, steps]);
        let scaled = b.binary_imm(Mul, hash, 0x0100_0193);
        let salt = b.u32(number as u32 + 1);
        let mixed = b.binary(Add, scaled, salt);
        mixes.push((b.block, mixed.as_inst().unwrap()));
        let steps = b.binary_imm(Add, steps, 1);
        if successors.iter().any(|&successor| successor <= number) {
            let is_spent = b.icmp_imm(IntPredicate::Uge, steps, FUEL);
            let exit = b.new_block();
            let onward = b.new_block();
            b.branch(is_spent, exit, onward);
            b.block = exit;
            b.ret(Some(mixed));
            b.block = onward;
        }
        let high = b.binary_imm(LShr, mixed, 13);
        let choice = b.binary_imm(URem, high, successors.len().max(2) as i64);
        match successors[..] {
            [] => b.ret(Some(mixed)),
            [only] => b.jump(blocks[only]),
            [first, second] => {
                let is_first = b.icmp_imm(IntPredicate::Eq, choice, 0);
                b.branch(is_first, blocks[first], blocks[second]);
            }
            [default, ref rest @ ..] => {
                let cases: Vec<_> = rest.iter().zip(1..).map(|(&target, case)| (b.u32(case), blocks[target])).collect();
                b.switch(choice, blocks[default], &cases);
            }
        }
        let distinct: std::collections::BTreeSet<usize> = successors.iter().copied().collect();
        edges.extend(distinct.into_iter().map(|to| (b.block, to, [mixed, steps])));
    }
    for (from, to, values) in edges {
        for (phi, value) in phis[to].into_iter().zip(values) {
            b.body.add_incoming(phi, from, value);
        }
    }
    b.settle();
    let dominators = Dominators::new(&b.body, &Cfg::new(&b.body));
    for &(block, mixed) in &mixes {
        let mut above = std::iter::successors(dominators.parent(block), |&block| dominators.parent(block));
        if let Some(&(_, earlier)) = above.find_map(|above| mixes.iter().find(|mix| mix.0 == above)) {
            b.body[mixed].args[1] = earlier.into();
        }
    }
    function
}

fn check_structuring(graph: &[Vec<usize>], random: &mut Random) {
    let mut module = empty_module(64);
    let function = build(&mut module, graph);
    spv_infer_ir::verify(&module).unwrap();
    let seeds = [(); 6].map(|()| u128::from(random.word() as u32));
    let expected = seeds.map(|seed| call(&module, function, &[seed]));

    let is_in_large_kernel = random.word().is_multiple_of(2);
    assert!(structure_function(&mut module, function, super::Style { deep: 64, is_in_large_kernel }).is_ok());
    if let Err(problem) = spv_infer_ir::verify(&module).and_then(|()| verify(&module)) {
        panic!("{problem}\nin {graph:?}");
    }
    assert_eq!(seeds.map(|seed| call(&module, function, &[seed])), expected, "{graph:?}");
}

#[test]
fn random_graphs_are_structured_and_keep_their_meaning() {
    let mut random = Random::new(1);
    for round in 0..1500 {
        let graph = random_graph(&mut random, if round % 10 == 0 { 60 } else { 10 });
        check_structuring(&graph, &mut random);
    }
}

#[test]
fn a_long_chain_of_else_ifs_stays_within_the_nesting_limit() {
    const TESTS: usize = 1200;
    let test = |index: usize| [vec![2 * index + 1, 2 * index + 2], vec![2 * TESTS]];
    let graph: Vec<Vec<usize>> = (0..TESTS).flat_map(test).chain([vec![]]).collect();
    check_structuring(&graph, &mut Random::new(2));
}

#[test]
fn a_loop_holds_exactly_the_blocks_that_reach_a_latch_without_passing_its_header() {
    let mut random = Random::new(3);
    let mut loops_seen = 0;
    for _ in 0..500 {
        let mut module = empty_module(64);
        let function = build(&mut module, &random_graph(&mut random, 12));
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        if dominators.is_irreducible(body) {
            continue;
        }
        let Ok(loops) = Loops::find(body, &cfg, &dominators) else { panic!("twelve blocks are not deep") };
        for &header in &body.order {
            let mut pending: Vec<BlockId> = cfg.predecessors[header].to_vec();
            pending.retain(|&latch| dominators.dominates(header, latch));
            assert_eq!(loops.is_header(header), !pending.is_empty());
            if pending.is_empty() {
                continue;
            }
            let mut inside = vec![header];
            while let Some(block) = pending.pop() {
                if !inside.contains(&block) {
                    inside.push(block);
                    pending.extend(&cfg.predecessors[block]);
                }
            }
            for &block in &body.order {
                assert_eq!(loops.holds(header, block), inside.contains(&block));
            }
            loops_seen += 1;
        }
    }
    assert!(loops_seen > 100);
}

/// Whether the verifier accepts these blocks, each with its successors and its merge.
fn accepts(blocks: &[(&[u32], Option<Merge>)]) -> bool {
    let mut module = empty_module(64);
    let function = new_function(&mut module, &[TypeId::BOOL], TypeId::VOID);
    let mut b = Builder::new(&mut module, function);
    for (number, &(successors, merge)) in blocks.iter().enumerate() {
        if number > 0 {
            b.block = b.new_block();
            b.body.order.push(b.block);
        }
        b.body.blocks[b.block].merge = merge;
        match *successors {
            [only] => b.jump(BlockId::from_u32(only)),
            [first, second] => b.branch(b.params()[0], BlockId::from_u32(first), BlockId::from_u32(second)),
            _ => b.ret(None),
        }
    }
    b.keep_order();
    drop(b);
    verify(&module).is_ok()
}

#[test]
fn the_verifier_refuses_what_does_not_nest() {
    let selection = |merge| Some(Merge::Selection(BlockId::from_u32(merge)));
    let a_loop =
        |latch, merge| Some(Merge::Loop { merge: BlockId::from_u32(merge), continue_target: BlockId::from_u32(latch) });
    assert!(accepts(&[(&[1, 2], selection(2)), (&[2], None), (&[], None)]));
    assert!(accepts(&[(&[1], None), (&[2], a_loop(3, 4)), (&[3, 4], None), (&[1], None), (&[], None)]));

    // A branch with no merge, and a cycle with none.
    assert!(!accepts(&[(&[1, 2], None), (&[2], None), (&[], None)]));
    assert!(!accepts(&[(&[1], None), (&[2], None), (&[1], None)]));
    // Two headers with one merge block.
    assert!(!accepts(&[(&[1, 3], selection(3)), (&[2, 3], selection(3)), (&[3], None), (&[], None)]));
    // An edge that skips its construct's merge block.
    assert!(!accepts(&[(&[1, 2], selection(2)), (&[3], None), (&[3], None), (&[], None)]));
    // One arm that falls into the other.
    assert!(!accepts(&[(&[1, 2], selection(3)), (&[2], None), (&[3], None), (&[], None)]));
    // A break out of two loops.
    let mut nested: [(&[u32], _); 8] = [
        (&[1], None),
        (&[2], a_loop(6, 7)),
        (&[3], a_loop(4, 5)),
        (&[4, 5], None),
        (&[2], None),
        (&[6, 7], None),
        (&[1], None),
        (&[], None),
    ];
    assert!(accepts(&nested));
    nested[3].0 = &[4, 7];
    assert!(!accepts(&nested));
}

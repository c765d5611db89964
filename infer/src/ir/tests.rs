//! The IR's graph algorithms and constant folding against their definitions, and its layouts against LLVM's.

use cranelift_entity::EntityRef;
use fastrand::Rng;

use super::testing::{INTEGER_OPS, compare, evaluate, new_function, signed};
use super::*;
use crate::import::import_text;
use crate::llvm::Context;

/// Each node's successors, with repeats, self-loops and irreducible cycles.
fn random_graph(rng: &mut Rng) -> Vec<Vec<usize>> {
    let count = rng.usize(2..12);
    // As in a function, nothing leads back to node 0.
    (0..count).map(|_| (0..rng.usize(0..4)).map(|_| rng.usize(1..count)).collect()).collect()
}

fn reaches(graph: &[Vec<usize>], from: usize, to: usize, avoided: Option<usize>) -> bool {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![from]);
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

fn random_type(rng: &mut Rng, depth: u32) -> String {
    let scalars = "i1 i7 i8 i16 i24 i32 i48 i64 i65 i128 i200 half float double ptr";
    let scalar = rng.choice(scalars.split(' ').collect::<Vec<_>>()).unwrap();
    match rng.u32(0..if depth == 0 { 2 } else { 4 }) {
        0 => scalar.into(),
        1 => format!("<{} x {scalar}>", rng.choice([1, 2, 3, 4, 5, 8, 16]).unwrap()),
        2 => format!("[{} x {}]", rng.u32(0..4), random_type(rng, depth - 1)),
        _ => {
            format!("{{ {} }}", (0..rng.u32(0..4)).map(|_| random_type(rng, depth - 1)).collect::<Vec<_>>().join(", "))
        }
    }
}

#[test]
fn types_are_laid_out_as_llvm_lays_them_out() {
    let layouts = [
        "e",
        "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1",
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
        "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128",
        "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
        "e-p0:64:32-i1:32-i8:8:32-f16:32-v96:32",
    ];
    let mut rng = Rng::with_seed(3);
    for layout in layouts {
        let mut text = format!("target datalayout = \"{layout}\"\n");
        for index in 0..300 {
            text += &format!("@g{index} = global {} undef\n", random_type(&mut rng, 2));
        }
        let context = Context::new();
        let source = context.parse("test.ll", text.as_bytes()).unwrap();
        let mut module = import_text(&text);
        assert_eq!(module.globals.len(), 300);
        for (id, theirs) in module.globals.keys().zip(source.unit().globals()) {
            let ty = module.globals[id].ty;
            let expected = source.unit().layout(theirs.value_type());
            assert_eq!(module.types.layout(ty), expected, "{} in {layout}", theirs.printed());
            // An imported struct has LLVM's offsets, so one that we lay out ourselves must be the same type.
            if module.types.as_struct(ty).is_some() {
                let members: Vec<TypeId> = module.types.members(ty).map(|member| member.ty).collect();
                assert_eq!(module.types.tuple(&members), ty, "{} in {layout}", theirs.printed());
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
            let (constant, to) = (b.int(ty, number as i64), b.types.int(to_bits));
            for (is_signed, meant) in [(false, i128::from(number)), (true, signed(number, bits).into())] {
                let result = b.resize(constant, to, is_signed);
                assert_eq!(b.as_bits(result), Some(meant.rem_euclid(1 << to_bits) as u64), "i{bits} {meant}");
            }
        }
    }
}

#[test]
fn a_constant_address_is_a_base_and_an_offset_or_nothing() {
    let address = |ty: &str, expression: &str| {
        let text = format!("@a = global [9 x i32] undef\n@b = global i32 0\n@c = global {ty} {expression}");
        let module =
            import_text(&text.replace("A", "ptrtoint (ptr @a to i64)").replace("B", "ptrtoint (ptr @b to i64)"));
        module.constant_address(module.globals[GlobalId::new(2)].initializer.unwrap())
    };
    let a = Base::Global(GlobalId::new(0));
    assert_eq!(address("ptr", "getelementptr (i32, ptr @a, i32 -2)"), Some((a, -8)));
    assert_eq!(address("ptr", "inttoptr (i64 sub (i64 A, i64 3) to ptr)"), Some((a, -3)));
    assert_eq!(address("i64", "add (i64 A, i64 5)"), Some((a, 5)));
    assert_eq!(address("i64", "add (i64 5, i64 A)"), Some((a, 5)));
    assert_eq!(
        address("i32", "trunc (i64 sub (i64 A, i64 add (i64 A, i64 1)) to i32)"),
        Some((Base::Zero, 0xffff_ffff))
    );
    assert_eq!(address("i64", "sub (i64 A, i64 B)"), None);
    assert_eq!(address("i64", "sub (i64 5, i64 A)"), None);
    assert_eq!(address("i32", "ptrtoint (ptr @a to i32)"), None);
}

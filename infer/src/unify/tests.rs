//! Examples of each rule, and the laws of unification over generated types.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::table::Clash;
use super::*;

/// A type as a tree, from which a table's classes are built.
#[derive(Clone, Debug)]
enum Tree {
    Unbound,
    Int,
    Float,
    Double,
    Pointer(Box<Tree>),
    /// A declared struct `{ Int, Float, Pointer }`.
    Declared(Box<Tree>),
    Row(BTreeMap<i64, Tree>),
}

use Tree::{Declared, Double, Float, Int, Pointer, Unbound};

const LABELS: [&str; 5] = ["int", "float", "double", "ptr", "declared"];

fn row<const N: usize>(members: [(i64, Tree); N]) -> Tree {
    Tree::Row(members.into())
}

fn closed(table: &mut Table, label: u32, size: u64, parts: Parts) -> Var {
    let align = size.min(8) as u32;
    table.add(Shape::Closed(Closed { label: Label::Declared(label), size, align, parts, is_raw: false }))
}

fn build(table: &mut Table, tree: &Tree) -> Var {
    match tree {
        Unbound => table.unbound(),
        Int => closed(table, 0, 4, Parts::Scalar),
        Float => closed(table, 1, 4, Parts::Scalar),
        Double => closed(table, 2, 8, Parts::Scalar),
        Pointer(pointee) => {
            let pointee = build(table, pointee);
            closed(table, 3, 8, Parts::Pointee(pointee))
        }
        Declared(pointee) => {
            let members = [(0, Int), (4, Float), (8, Pointer(pointee.clone()))];
            let members = members.map(|(offset, tree)| (offset, Member::single(build(table, &tree))));
            let row = table.add_row(members);
            closed(table, 4, 16, Parts::Members(row))
        }
        Tree::Row(members) => {
            let holder = table.unbound();
            for (&offset, tree) in members {
                let member = build(table, tree);
                table.select(holder, offset, Member::single(member)).expect("a tree's members do not overlap");
            }
            holder
        }
    }
}

fn show(table: &mut Table, var: Var) -> String {
    show_within(table, var, &mut Vec::new())
}

fn show_within(table: &mut Table, var: Var, outer: &mut Vec<Var>) -> String {
    let class = table.find(var);
    if outer.contains(&class) {
        return "itself".into();
    }
    outer.push(class);
    let list = |table: &mut Table, outer: &mut Vec<Var>, members: Vec<(i64, Member)>| {
        let shown = members.into_iter().map(|(offset, it)| format!("{offset}: {}", show_within(table, it.var, outer)));
        shown.collect::<Vec<_>>().join(", ")
    };
    let text = match table.shape(var) {
        shape if shape.strength() == Strength::Unbound => "_".into(),
        Shape::Open(open) => {
            let members = list(table, outer, table.members(open).into_vec());
            if open.stride == 0 { format!("{{{members} | ..}}") } else { format!("{{{members} | ..}}/{}", open.stride) }
        }
        Shape::Closed(Closed { parts: Parts::Pointee(pointee), .. }) => show_within(table, pointee, outer) + "*",
        Shape::Closed(Closed { parts: Parts::Elements(it), size, .. }) => {
            format!("[{}; {size} bytes]", show(table, it))
        }
        Shape::Closed(Closed { parts: Parts::Members(row), .. }) => {
            format!("{{{}}}", list(table, outer, table.row(row).clone().into_iter().collect()))
        }
        Shape::Closed(Closed { label: Label::Declared(label), .. }) => LABELS[label as usize].into(),
        Shape::Closed(_) => "byte".into(),
    };
    outer.pop();
    text
}

/// Everything that can be asked of a table: each variable's class, flags and type.
fn state(table: &mut Table) -> Vec<String> {
    table.vars().map(|var| format!("{} {:?} {}", table.find(var), table.class(var), show(table, var))).collect()
}

/// The type that unifying the trees in this order gives, unless two of them clash.
fn unified(trees: &[Tree]) -> Result<String, Clash> {
    let mut table = Table::default();
    let all = table.unbound();
    for tree in trees {
        let var = build(&mut table, tree);
        table.unify(all, var)?;
    }
    Ok(show(&mut table, all))
}

fn closed_form(tree: &Tree, stride: u64) -> String {
    let mut table = Table::default();
    let var = build(&mut table, tree);
    assert_eq!(table.index(var, stride, var), Coercion::Unified);
    table.close_rows(Gaps::Padding);
    show(&mut table, var)
}

#[test]
fn rows_join_their_members_by_offset() {
    let a = row([(0, Float), (8, Pointer(Unbound.into()))]);
    let b = row([(4, Int), (8, Pointer(Double.into()))]);
    assert_eq!(unified(&[a, b]).unwrap(), "{0: float, 4: int, 8: double* | ..}");
}

#[test]
fn a_row_takes_a_declared_type_that_has_its_members() {
    let declared = Declared(Unbound.into());
    let fits = row([(4, Float), (8, Pointer(Int.into()))]);
    assert_eq!(unified(&[fits, declared.clone()]).unwrap(), "{0: int, 4: float, 8: int*}");
    assert_eq!(unified(&[row([(4, Double)]), declared]), Err(Clash));
}

#[test]
fn two_scalars_of_one_size_are_a_union_only_inside_a_struct() {
    assert_eq!(unified(&[row([(0, Int)]), row([(0, Float)])]), Err(Clash));
    let a = row([(0, Int), (4, Int)]);
    let b = row([(0, Int), (4, Float)]);
    assert_eq!(unified(&[a, b]).unwrap(), "{0: int, 4: float | ..}");
}

#[test]
fn unifying_two_members_leaves_their_holders_apart() {
    let mut table = Table::default();
    let [a, b, x, y] = [row([(0, Double)]), row([(0, Int)]), Float, Unbound].map(|tree| build(&mut table, &tree));
    table.select(a, 8, Member::single(x)).unwrap();
    table.select(b, 4, Member::single(y)).unwrap();
    table.unify(x, y).unwrap();
    assert_eq!([a, b].map(|var| show(&mut table, var)), ["{0: double, 8: float | ..}", "{0: int, 4: float | ..}"]);
}

#[test]
fn a_flow_that_would_clash_descends_or_is_cast() {
    let mut table = Table::default();
    let [declared, int, double] = [Declared(Unbound.into()), Int, Double].map(|tree| build(&mut table, &tree));
    assert_eq!(table.coerce(declared, int), Coercion::Descended);
    assert_eq!(table.coerce(declared, double), Coercion::Cast);
    assert_eq!(table.coerce(int, declared), Coercion::Cast);
    assert_eq!(show(&mut table, declared), "{0: int, 4: float, 8: _*}");
}

#[test]
fn a_class_that_is_its_own_member_is_an_array() {
    let mut table = Table::default();
    let [cursor, next] = [row([(0, Float), (20, Int)]), Unbound].map(|tree| build(&mut table, &tree));
    table.select(cursor, 16, Member::single(next)).unwrap();
    table.unify(next, cursor).unwrap();
    assert_eq!(show(&mut table, cursor), "{0: float, 4: int | ..}/16");
}

#[test]
fn a_cycle_through_a_pointer_is_a_recursive_type() {
    let mut table = Table::default();
    let node = build(&mut table, &row([(0, Int)]));
    let link = closed(&mut table, 3, 8, Parts::Pointee(node));
    table.select(node, 8, Member::single(link)).unwrap();
    table.close_rows(Gaps::Padding);
    assert_eq!(show(&mut table, node), "{0: int, 8: itself*}");
}

#[test]
fn a_row_closes_to_a_struct_or_to_its_only_member() {
    assert_eq!(closed_form(&row([(0, Float), (4, Int)]), 16), "{0: float, 4: int}");
    assert_eq!(closed_form(&row([(0, Double)]), 32), "double");
}

#[test]
fn what_is_known_only_at_offset_zero_is_quantified_and_a_longer_row_is_shared() {
    let mut table = Table::default();
    let signature = [Unbound, row([(0, Int)]), row([(4, Int)])].map(|tree| build(&mut table, &tree));
    assert_eq!(table.generalise(&signature).quantified.len(), 2);
    let mut instance = signature;
    table.instantiate(&mut instance);
    assert_eq!([0, 1, 2].map(|index| table.are_equal(signature[index], instance[index])), [false, false, true]);
}

#[test]
fn a_variable_that_another_function_can_see_is_not_quantified() {
    let mut table = Table::default();
    let [global, param] = [Pointer(Unbound.into()), Pointer(Unbound.into())].map(|tree| build(&mut table, &tree));
    table.share(global);
    table.unify(param, global).unwrap();
    assert!(table.generalise(&[param]).quantified.is_empty());
}

/// The members of a row are this far apart, which no member but a row fills.
const SLOT: i64 = 16;

fn trees() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![Just(Unbound), Just(Int), Just(Float), Just(Double)];
    leaf.prop_recursive(4, 24, 4, |inner| {
        // A row inside a row would reach into the next slot, so it goes behind a pointer.
        let member = inner.clone().prop_map(|it| if matches!(it, Tree::Row(_)) { Pointer(it.into()) } else { it });
        prop_oneof![
            inner.clone().prop_map(|it| Pointer(it.into())),
            inner.prop_map(|it| Declared(it.into())),
            prop::collection::btree_map((0..4i64).prop_map(|slot| slot * SLOT), member, 1..4).prop_map(Tree::Row),
        ]
    })
}

/// What one use of a type might show of it: the same type, with the parts that `choices` picks left unknown.
fn view(tree: &Tree, choices: &mut impl Iterator<Item = bool>) -> Tree {
    match tree {
        _ if choices.next() == Some(false) => Unbound,
        Pointer(pointee) => Pointer(view(pointee, choices).into()),
        Declared(pointee) if choices.next() == Some(false) => row([(8, Pointer(view(pointee, choices).into()))]),
        Declared(pointee) => Declared(view(pointee, choices).into()),
        Tree::Row(members) => Tree::Row(members.iter().map(|(&offset, it)| (offset, view(it, choices))).collect()),
        scalar => scalar.clone(),
    }
}

/// Several views of one type, and the same views in another order.
fn views() -> impl Strategy<Value = (Vec<Tree>, Vec<Tree>)> {
    let choices = prop::collection::vec(prop::collection::vec(prop::bool::weighted(0.75), 24), 2..6);
    (trees(), choices).prop_flat_map(|(tree, choices)| {
        let views: Vec<Tree> = choices.into_iter().map(|it| view(&tree, &mut it.into_iter())).collect();
        (Just(views.clone()), Just(views).prop_shuffle())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        max_global_rejects: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn views_of_one_type_unify_alike_in_any_order((views, shuffled) in views()) {
        let first = unified(&views);
        prop_assert!(first.is_ok());
        prop_assert_eq!(first, unified(&shuffled));
    }

    #[test]
    fn whether_two_types_unify_does_not_depend_on_their_order(a in trees(), b in trees()) {
        prop_assert_eq!(unified(&[a.clone(), b.clone()]).is_ok(), unified(&[b, a]).is_ok());
    }

    #[test]
    fn unifying_twice_changes_nothing(a in trees(), b in trees()) {
        let mut table = Table::default();
        let [first, second, second_again] = [&a, &b, &b].map(|tree| build(&mut table, tree));
        let outcome = table.unify(first, second);
        let before = state(&mut table);
        let ty = show(&mut table, first);
        prop_assert_eq!(table.unify(first, second), outcome);
        prop_assert_eq!(state(&mut table), before);
        // Nor does the same evidence from another use.
        prop_assert_eq!(table.unify(first, second_again), outcome);
        prop_assert_eq!(show(&mut table, first), ty);
    }

    #[test]
    fn a_failed_attempt_leaves_no_trace(a in trees(), b in trees(), offset in 0..4 * SLOT, rule in 0..3) {
        let mut table = Table::default();
        let [first, second] = [&a, &b].map(|tree| build(&mut table, tree));
        let before = state(&mut table);
        let failed = match rule {
            0 => table.unify(first, second).is_err(),
            1 => table.select(first, offset, Member::single(second)).is_err(),
            _ => table.coerce(first, second) == Coercion::Cast,
        };
        prop_assume!(failed);
        prop_assert_eq!(state(&mut table), before);
    }

    #[test]
    fn an_instance_fits_its_scheme(tree in trees(), argument in trees()) {
        let mut table = Table::default();
        let signature = build(&mut table, &tree);
        let scheme = table.generalise(&[signature]);
        let mut instance = [&[signature], &scheme.quantified[..]].concat();
        table.instantiate(&mut instance);
        let general = show(&mut table, signature);
        prop_assert_eq!(&show(&mut table, instance[0]), &general);
        // Whatever a call binds its own variables to, the scheme stays as it is, and still unifies with the result.
        for &var in &instance[1..] {
            if table.strength(var) == Strength::Unbound {
                let argument = build(&mut table, &argument);
                prop_assert_eq!(table.unify(var, argument), Ok(()));
            }
        }
        prop_assert_eq!(show(&mut table, signature), general);
        prop_assert_eq!(table.unify(signature, instance[0]), Ok(()));
    }
}

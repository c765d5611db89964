//! The laws of unification, over generated types.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::*;

/// The members of a well-formed row are this far apart, which no member but a row fills.
const SLOT: i64 = 16;

fn leaves() -> impl Strategy<Value = Tree> {
    prop_oneof![Just(Unbound), Just(Int), Just(Float), Just(Double), Just(Byte)]
}

/// Types whose members do not overlap.
fn well_formed() -> impl Strategy<Value = Tree> {
    leaves().prop_recursive(4, 24, 4, |inner| {
        // A row inside a row would reach into the next slot, so it goes behind a pointer.
        let member = inner.clone().prop_map(|it| if matches!(it, Row(_) | Strided(..)) { pointer(it) } else { it });
        let rows = prop::collection::btree_map((0..4i64).prop_map(|slot| slot * SLOT), member, 1..4).prop_map(Row);
        prop_oneof![
            inner.clone().prop_map(pointer),
            inner.prop_map(|it| Declared(it.into())),
            rows.clone(),
            rows.prop_map(|it| Strided(4 * SLOT as u64, it.into())),
        ]
    })
}

/// Any evidence: members that are near or that overlap, strides, sizes, hints, unions and names.
fn trees() -> impl Strategy<Value = Tree> {
    prop_oneof![leaves(), Just(Ints)].prop_recursive(3, 20, 4, |inner| {
        let member = (inner.clone(), 0..3u32).prop_map(|(it, name)| named(name, it));
        let rows = prop::collection::btree_map((-1..6i64).prop_map(|word| 4 * word), member, 0..4).prop_map(Row);
        let size = prop::sample::select(&[8u32, 12, 16, 24, 32][..]);
        prop_oneof![
            inner.clone().prop_map(pointer),
            inner.prop_map(|it| Declared(it.into())),
            rows.clone(),
            (size.clone(), rows.clone()).prop_map(|(stride, it)| Strided(stride.into(), it.into())),
            (size.clone(), rows.clone()).prop_map(|(size, it)| sized(size, it)),
            (size.clone(), rows.clone()).prop_map(|(size, it)| Union(size, it.into())),
            (1..3u32, prop_oneof![Just(0), size], rows).prop_map(|(name, size, it)| hinted(name, size, it)),
        ]
    })
}

/// What one use of a type might show of it: the same type, with the parts that `choices` picks left unknown.
fn view(tree: &Tree, choices: &mut impl Iterator<Item = bool>) -> Tree {
    match tree {
        _ if choices.next() == Some(false) => Unbound,
        Pointer(pointee) => pointer(view(pointee, choices)),
        Declared(pointee) => Declared(view(pointee, choices).into()),
        Strided(_, members) if choices.next() == Some(false) => view(members, choices),
        Strided(stride, members) => Strided(*stride, view(members, choices).into()),
        Row(members) => Row(members.iter().map(|(&offset, it)| (offset, view(it, choices))).collect()),
        scalar => scalar.clone(),
    }
}

/// Several views of one type, and the same views in another order.
fn views() -> impl Strategy<Value = (Vec<Tree>, Vec<Tree>)> {
    let choices = prop::collection::vec(prop::collection::vec(prop::bool::weighted(0.75), 24), 2..6);
    (well_formed(), choices).prop_flat_map(|(tree, choices)| {
        let views: Vec<Tree> = choices.into_iter().map(|it| view(&tree, &mut it.into_iter())).collect();
        (Just(views.clone()), Just(views).prop_shuffle())
    })
}

/// Applies one of the rules, and tells whether it succeeded.
fn apply(table: &mut Table, rule: u8, [a, b]: [Var; 2], number: i64) -> bool {
    match rule {
        0 => table.unify(a, b).is_ok(),
        1 => table.select(a, 4 * number, accessed(b)).is_ok(),
        2 => table.select_if_free(a, 4 * number, accessed(b)).is_ok(),
        3 => table.coerce(a, b) != Coercion::Cast,
        4 => table.unify_group(&[a, b], Ground::Place).is_some(),
        _ => table.index(a, 4 * number as u64, accessed(b)) != Coercion::Cast,
    }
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
    fn unify_is_symmetric(a in trees(), b in trees()) {
        let outcome = |is_flipped: bool| {
            let (mut table, [a, b]) = build_all([a.clone(), b.clone()]);
            let outcome = if is_flipped { table.unify(b, a) } else { table.unify(a, b) };
            (outcome, state(&mut table))
        };
        prop_assert_eq!(outcome(false), outcome(true));
    }

    #[test]
    fn whether_two_types_unify_does_not_depend_on_which_is_the_older(a in well_formed(), b in well_formed()) {
        prop_assert_eq!(unified(&[a.clone(), b.clone()]).is_ok(), unified(&[b, a]).is_ok());
    }

    #[test]
    fn unifying_twice_changes_nothing(a in trees(), b in trees()) {
        let (mut table, [a, b]) = build_all([a, b]);
        let outcome = table.unify(a, b);
        let before = state(&mut table);
        prop_assert_eq!(table.unify(a, b), outcome);
        prop_assert_eq!(table.are_equal(a, b), outcome.is_ok());
        prop_assert_eq!(state(&mut table), before);
    }

    #[test]
    fn a_failed_attempt_leaves_no_trace(a in trees(), b in trees(), number in 0..8i64, rule in 0..4u8) {
        let (mut table, vars) = build_all([a, b]);
        let before = state(&mut table);
        prop_assume!(!apply(&mut table, rule, vars, number));
        prop_assert_eq!(state(&mut table), before);
    }

    #[test]
    fn a_rows_members_never_overlap(
        trees in prop::array::uniform4(trees()),
        steps in prop::collection::vec((0..6u8, prop::array::uniform2(any::<prop::sample::Index>()), 0..8i64), 1..12),
    ) {
        let (mut table, _) = build_all(trees);
        let vars: Vec<Var> = table.vars().collect();
        for (rule, operands, number) in steps {
            apply(&mut table, rule, operands.map(|index| *index.get(&vars)), number);
            for &var in &vars {
                prop_assert!(table.has_disjoint_members(var), "{}", show(&mut table, var));
            }
        }
        table.close_rows(Closing::Report { has_hints: false });
        for var in vars {
            prop_assert!(!table.starts_with(var, var), "no closed type holds itself");
        }
    }

    #[test]
    fn a_row_is_a_sorted_map_at_any_length(
        edits in prop::collection::vec((-50..50i64, prop::option::weighted(0.9, 0..9u32)), 0..200),
        probe in -50..50i64,
    ) {
        let mut row = crate::unify::row::Row::default();
        let mut model = std::collections::BTreeMap::new();
        for (offset, var) in edits {
            let member = var.map(|var| Member::single(Var::from_u32(var)));
            let old = match member {
                Some(member) => model.insert(offset, member),
                None => model.remove(&offset),
            };
            prop_assert_eq!(row.set(offset, member), old);
        }
        let within = |offsets| model.range(offsets).map(|(&offset, &member)| (offset, member));
        prop_assert_eq!((row.len(), row.is_empty()), (model.len(), model.is_empty()));
        prop_assert!(row.iter().eq(within(-50..50)));
        prop_assert!(row.range(probe..probe + 9).eq(within(probe..probe + 9)));
        prop_assert_eq!(row.up_to(probe), within(-50..probe + 1).next_back());
        prop_assert_eq!(row.get(probe), model.get(&probe).copied());
    }

    #[test]
    fn an_instance_fits_its_scheme(tree in well_formed(), argument in trees()) {
        let (mut table, [signature, argument]) = build_all([tree, argument]);
        table.generalise(&[signature], false);
        let general = show(&mut table, signature);
        let mut instances = [[signature]; 2];
        for instance in &mut instances {
            table.instantiate(instance);
            prop_assert_eq!(&show(&mut table, instance[0]), &general);
        }
        // Whatever a call makes of its own instance, the scheme stays as it is.
        table.coerce(argument, instances[0][0]);
        prop_assert_eq!(show(&mut table, signature), general);
        prop_assert_eq!(table.unify(signature, instances[1][0]), Ok(()));
    }
}

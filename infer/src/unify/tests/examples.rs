//! An example of each rule.

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::table::Clash;
use crate::unify::*;

fn pair() -> Tree {
    row([(0, Float), (4, Float)])
}

#[test]
fn rows_join_their_members_by_offset() {
    let a = row([(0, Float), (8, pointer(Unbound))]);
    let b = row([(4, Int), (8, pointer(Double))]);
    assert_eq!(unified(&[a, b]).unwrap(), "{0: float, 4: int, 8: double* | ..}");
}

#[test]
fn a_row_takes_a_declared_type_that_has_its_members() {
    let declared = || Declared(Unbound.into());
    let fits = row([(4, Float), (8, pointer(Int))]);
    assert_eq!(unified(&[fits, declared()]).unwrap(), "{0: int, 4: float, 8: int*}");
    assert_eq!(unified(&[row([(4, Double)]), declared()]), Err(Clash));
    assert_eq!(
        unified(&[row([(20, Float)]), declared()]).unwrap(),
        "{0: int, 4: float, 8: _*}",
        "it is in the next element"
    );
    assert_eq!(unified(&[row([(8, Int), (12, Int)]), Ints]).unwrap(), "[int; 16 bytes]");
    assert_eq!(unified(&[row([(2, Unbound)]), declared()]).unwrap(), "{0: int, 4: float, 8: _*}");
    for (stride, fits) in [(16, true), (32, true), (24, false)] {
        assert_eq!(unified(&[Strided(stride, Unbound.into()), declared()]).is_ok(), fits);
    }
    for (size, fits) in [(16, true), (12, true), (8, true), (4, true), (17, false), (32, false)] {
        assert_eq!(unified(&[sized(size, Unbound), declared()]).is_ok(), fits, "{size} bytes and their padding");
    }
    assert_eq!(unified(&[sized(4, Unbound), Double]), Err(Clash), "a number has no padding");
    assert_eq!(unified(&[hinted(1, 8, Unbound), Double]), Err(Clash));
    assert_eq!(unified(&[hinted(1, 0, row([(20, Float)])), declared()]), Err(Clash));
    assert_eq!(unified(&[Union(16, Unbound.into()), declared()]), Err(Clash));
}

#[test]
fn pointees_that_clash_keep_two_pointers_apart_but_not_two_structs() {
    assert_eq!(unified(&[pointer(Int), pointer(Float)]), Err(Clash));
    assert_eq!(unified(&[Declared(Int.into()), Declared(Float.into())]).unwrap(), "{0: int, 4: float, 8: int*}");
    assert_eq!(unified(&[Declared(Unbound.into()), Declared(Float.into())]).unwrap(), "{0: int, 4: float, 8: float*}");
}

#[test]
fn two_structs_unify_in_spite_of_a_conflict_only_if_much_else_agrees() {
    assert_eq!(unified(&[row([(0, Int)]), row([(0, Float)])]), Err(Clash));
    let with = |count, last| ints_and(count, [(200, last)]);
    for (agreements, last, fits) in [(7, Float, false), (8, Float, true), (23, Double, false), (24, Double, true)] {
        let outcome = unified(&[with(agreements, Int), with(agreements, last)]);
        assert_eq!(outcome.as_ref().map(|text| text.ends_with("! | ..}")).ok(), fits.then_some(true), "{outcome:?}");
    }
}

#[test]
fn names_count_for_and_against() {
    let with = |name, count| ints_and(count, [(200, named(name, Int))]);
    assert_eq!(unified(&[with(1, 6), with(2, 6)]), Err(Clash));
    assert!(unified(&[with(1, 7), with(2, 7)]).unwrap().ends_with("200: int! | ..}"));
    let with = |last| ints_and(6, [(100, named(1, Int)), (200, last)]);
    assert!(unified(&[with(Int), with(Float)]).is_ok());
}

#[test]
fn a_member_that_conflicts_is_marked_and_the_better_evidence_stays() {
    assert_eq!(selected(row([(4, Int)]), 4, Float).unwrap(), "{4: float! | ..}");
    assert_eq!(selected(row([(4, Float)]), 4, Int).unwrap(), "{4: float! | ..}");
    assert_eq!(selected(row([(8, Double)]), 8, pointer(Int)).unwrap(), "{8: int*! | ..}");
    assert_eq!(selected(row([(8, Double)]), 12, Int).unwrap(), "{8: double! | ..}");
    assert_eq!(selected(row([(12, Int)]), 8, Double).unwrap(), "{8: double! | ..}");
    assert_eq!(selected(row([(0, Int)]), 0, Float), Err(Clash), "it is no struct");
    assert_eq!(selected(Strided(8, row([(0, Int)]).into()), 0, Float).unwrap(), "{0: float! | ..}/8");
    assert_eq!(selected(hinted(1, 8, pair()), 0, Double).unwrap(), "S1{0: float!, 4: float | ..}:8");
    assert_eq!(selected(hinted(1, 8, row([(4, Float)])), 0, Double).unwrap(), "S1{4: float! | ..}:8");
    assert_eq!(selected(Declared(Int.into()), 4, Int).unwrap(), "{0: int, 4: float!, 8: int*}");

    let (mut table, [holder, int, float]) = build_all([row([(4, Int)]), Int, Float]);
    table.select(holder, 4, accessed(int)).unwrap();
    assert_eq!(table.select_if_free(holder, 4, accessed(float)), Err(Clash));
    table.select(holder, 4, accessed(float)).unwrap();
    assert_eq!(show(&mut table, holder), "{4: int! | ..}", "it has more uses");
}

#[test]
fn a_member_stays_within_its_rows_size_and_stride() {
    assert_eq!(selected(sized(8, Unbound), 4, Int).unwrap(), "{4: int | ..}:8");
    for offset in [-4, 5, 8] {
        assert_eq!(selected(sized(8, Unbound), offset, Int), Err(Clash));
    }
    assert_eq!(selected(sized(8, Unbound), 8, Unbound).unwrap(), "{ | ..}:8", "an end pointer says nothing");
    assert_eq!(selected(Strided(8, Unbound.into()), -4, Int).unwrap(), "{4: int | ..}/8");
    assert_eq!(selected(Strided(8, Unbound.into()), 4, Double), Err(Clash));
    assert_eq!(selected(Strided(8, Unbound.into()), 8, row([(4, Int)])).unwrap(), "{4: int | ..}/8");
}

#[test]
fn a_member_takes_in_those_that_it_covers() {
    assert_eq!(
        selected(row([(12, Int), (16, Int)]), 8, sized(8, Unbound)).unwrap(),
        "{8: {4: int | ..}:8, 16: int | ..}"
    );
    assert_eq!(selected(row([(0, Int)]), -4, sized(8, Unbound)).unwrap(), "{-4: {4: int | ..}:8 | ..}");
    assert_eq!(selected(row([(0, Int)]), -8, sized(8, Unbound)).unwrap(), "{-8: { | ..}:8, 0: int | ..}");
    assert_eq!(selected(row([(8, sized(8, Unbound))]), 12, Int).unwrap(), "{8: {4: int | ..}:8 | ..}");
    assert_eq!(selected(row([(8, Float)]), 8, pair()).unwrap(), "{8: {0: float, 4: float | ..} | ..}");
    assert_eq!(selected(hinted(1, 8, pair()), 0, pair()).unwrap(), "S1{0: float, 4: float | ..}:8");
    assert_eq!(
        selected(hinted(1, 16, row([(4, Int)])), 0, sized(8, Unbound)),
        Err(Clash),
        "its list has no such struct"
    );
}

#[test]
fn a_member_that_grows_takes_in_its_neighbours_in_every_holder() {
    let (mut table, [outer, inner, other, member, longer]) =
        build_all([row([(12, Int)]), Unbound, row([(8, Float), (40, Int)]), Unbound, row([(12, Int)])]);
    table.select(outer, 4, accessed(inner)).unwrap();
    table.select(inner, 4, accessed(member)).unwrap();
    table.select(other, 0, accessed(member)).unwrap();
    table.unify(member, longer).unwrap();
    assert_eq!(show(&mut table, outer), "{4: {4: {4: int, 8: float, 12: int | ..} | ..} | ..}");
    assert_eq!(show(&mut table, other), "{0: {4: int, 8: float, 12: int | ..}, 40: int | ..}");

    let (mut table, [bounded, member, longer]) = build_all([sized(8, Unbound), Unbound, row([(4, Int)])]);
    table.select(bounded, 4, accessed(member)).unwrap();
    assert_eq!(table.unify(member, longer), Err(Clash));
}

#[test]
fn no_row_holds_itself() {
    let (mut table, [a, b, c]) = build_all([Unbound, Unbound, Unbound]);
    table.select(a, 8, accessed(b)).unwrap();
    table.select(b, 8, accessed(c)).unwrap();
    assert_eq!(table.select(c, 8, accessed(a)), Err(Clash));

    let (mut table, [outer, inner]) = build_all([sized(8, Unbound), sized(8, Unbound)]);
    table.select(outer, 0, accessed(inner)).unwrap();
    table.select(inner, 0, accessed(outer)).unwrap();
    assert_eq!(table.unify(outer, inner), Err(Clash));
    assert_eq!(show(&mut table, outer), "{0: { | ..}:8 | ..}:8");
}

#[test]
fn unifying_two_members_leaves_their_holders_apart() {
    let (mut table, [a, b, x, y]) = build_all([row([(0, Double)]), row([(0, Int)]), Float, Unbound]);
    table.select(a, 8, accessed(x)).unwrap();
    table.select(b, 4, accessed(y)).unwrap();
    table.unify(x, y).unwrap();
    assert_eq!([a, b].map(|var| show(&mut table, var)), ["{0: double, 8: float | ..}", "{0: int, 4: float | ..}"]);
}

#[test]
fn sizes_and_names_keep_rows_apart() {
    assert_eq!(unified(&[sized(8, pair()), sized(8, Unbound)]).unwrap(), "{0: float, 4: float | ..}:8");
    assert_eq!(unified(&[sized(12, Unbound), sized(16, Unbound)]), Err(Clash));
    assert_eq!(unified(&[hinted(1, 12, Unbound), sized(16, Unbound)]).unwrap(), "S1{ | ..}:12");
    assert_eq!(unified(&[hinted(1, 12, Unbound), sized(20, Unbound)]), Err(Clash));
    assert_eq!(unified(&[hinted(1, 8, Unbound), hinted(2, 8, Unbound)]), Err(Clash));
    assert_eq!(unified(&[hinted(1, 0, pair()), sized(8, Unbound)]).unwrap(), "S1{0: float, 4: float | ..}:8");
    assert_eq!(unified(&[hinted(1, 0, pair()), sized(4, Unbound)]), Err(Clash));
    assert_eq!(unified(&[hinted(1, 8, Unbound), Union(8, Unbound.into())]), Err(Clash));
    for (stride, fits) in [(4, false), (8, true), (12, true)] {
        assert_eq!(unified(&[sized(8, Unbound), Strided(stride, Unbound.into())]).is_ok(), fits);
    }
}

#[test]
fn two_uses_of_a_declared_struct_stay_apart_once_they_have_two_names() {
    let (mut table, [first, second, third, one, two]) = build_all([
        Declared(Unbound.into()),
        Declared(Unbound.into()),
        Declared(Unbound.into()),
        hinted(1, 16, Unbound),
        hinted(2, 16, Unbound),
    ]);
    table.unify(second, one).unwrap();
    table.unify(first, second).unwrap();
    assert_eq!(table.unify(first, two), Err(Clash));
    table.unify(third, two).unwrap();
    assert_eq!(table.unify(first, third), Err(Clash));
}

#[test]
fn a_complete_struct_gains_no_member() {
    let (mut table, [holder, int, unbound]) = build_all([hinted(1, 16, row([(0, Int)])), Int, Unbound]);
    table.complete(holder);
    assert_eq!(table.select(holder, 8, accessed(int)), Err(Clash));
    table.select(holder, 8, accessed(unbound)).unwrap();
    table.select(holder, 0, accessed(int)).unwrap();
    assert_eq!(show(&mut table, holder), "S1{0: int | ..}:16");
}

#[test]
fn a_listed_array_takes_the_accesses_to_all_its_elements() {
    let (mut table, [holder, element, float]) = build_all([hinted(1, 40, Unbound), sized(8, Unbound), Float]);
    table.select(holder, 8, Member { stride: 8, ..Member::new(element, Evidence::DECLARED) }).unwrap();
    table.select(holder, 28, accessed(float)).unwrap();
    assert_eq!(show(&mut table, holder), "S1{8: {4: float | ..}:8 | ..}:40");
}

#[test]
fn a_flow_that_would_clash_descends_or_is_cast() {
    let declared = || Declared(Unbound.into());
    assert_eq!(coerced(declared(), Int).0, Coercion::Descended);
    assert_eq!(coerced(declared(), Double).0, Coercion::Cast);
    assert_eq!(coerced(Int, declared()).0, Coercion::Cast);
    assert_eq!(coerced(Ints, Unbound), (Coercion::Descended, "[int; 16 bytes]".into(), "int".into()));
    assert_eq!(coerced(Ints, Strided(16, Unbound.into())).2, "[int; 16 bytes]");
    assert_eq!(coerced(Ints, sized(16, Unbound)).2, "[int; 16 bytes]");
    assert_eq!(coerced(sized(16, Unbound), sized(8, pair())).1, "{0: {0: float, 4: float | ..}:8 | ..}:16");
}

#[test]
fn a_struct_that_meets_a_member_means_its_own_first_member() {
    let (mut table, [whole, holder, member, other]) =
        build_all([pair(), Unbound, row([(0, Float)]), row([(0, Float)])]);
    table.select(holder, 8, accessed(member)).unwrap();
    assert_eq!(table.coerce(whole, member), Coercion::Descended);
    assert_eq!(table.coerce(whole, other), Coercion::Unified);
}

#[test]
fn a_base_class_becomes_the_first_member_of_a_longer_row() {
    let base = || hinted(1, 8, pair());
    let derived = "{0: S1{0: float, 4: float | ..}:8, 8: int | ..}";
    assert_eq!(coerced(row([(4, Float), (8, Int)]), base()).1, derived);
    assert_eq!(coerced(base(), row([(8, Int)])).2, derived);

    let (mut table, [cell, whole, loaded]) = build_all([Unbound, base(), row([(8, Int)])]);
    table.coerce(whole, cell);
    table.share(cell);
    table.coerce(cell, loaded);
    assert_eq!(
        show(&mut table, cell),
        "{0: S1{0: float, 4: float | ..}:8 | ..}",
        "a cast of one load leaves the member as it is"
    );
}

#[test]
fn a_row_of_several_structs_flows_nowhere() {
    for (clashes, outcome) in [(1, Coercion::Unified), (2, Coercion::Descended)] {
        let (mut table, [mixed, float, other, unbound]) = build_all([ints_and(3, []), Float, row([(0, Int)]), Unbound]);
        for index in 1..=clashes {
            table.select(mixed, 4 * index, accessed(float)).unwrap();
        }
        assert_eq!(table.coerce(mixed, other), outcome);
        assert_eq!(table.coerce(mixed, unbound), Coercion::Unified);
    }
}

#[test]
fn a_class_that_is_its_own_member_is_an_array() {
    let (mut table, [cursor, next]) = build_all([row([(0, Float), (20, Int)]), Unbound]);
    table.select(cursor, 16, accessed(next)).unwrap();
    table.unify(next, cursor).unwrap();
    assert_eq!(show(&mut table, cursor), "{0: float, 4: int | ..}/16");
    assert_eq!(table.index(cursor, 24, Member::single(cursor)), Coercion::Unified);
    assert_eq!(show(&mut table, cursor), "{0: float, 4: int | ..}/8");
    assert_eq!(table.index(cursor, 4, Member::single(cursor)), Coercion::Cast);
}

#[test]
fn a_union_has_the_scalars_of_its_variants_and_leaves_them_apart() {
    let (mut table, [union, first, second, declared]) =
        build_all([Union(32, Unbound.into()), row([(0, Byte), (8, Double)]), pair(), Declared(Int.into())]);
    table.select(union, 0, accessed(first)).unwrap();
    table.select(union, 0, accessed(second)).unwrap();
    table.select(union, 16, accessed(declared)).unwrap();
    assert_eq!(show(&mut table, union), "{0: float!, 4: float, 8: double, 16: int, 20: float, 24: int* | ..}:32");
    assert_eq!(show(&mut table, second), "{0: float, 4: float | ..}");

    let (mut table, [union, variant]) = build_all([Union(16, Unbound.into()), Unbound]);
    let late = build(&mut table, &Int);
    table.select(union, 4, accessed(variant)).unwrap();
    table.select(variant, 8, accessed(late)).unwrap();
    table.update_unions();
    assert_eq!(show(&mut table, union), "{12: int | ..}:16");
}

#[test]
fn each_use_of_a_pointer_in_a_union_keeps_its_pointee() {
    let (mut table, [union, used]) = build_all([Union(8, row([(0, pointer(Unbound))]).into()), pointer(Int)]);
    table.share(union);
    table.select(union, 0, accessed(used)).unwrap();
    assert_eq!(show(&mut table, union), "{0: _* | ..}:8");
    assert_eq!(table.union_pointees.len(), 1);
}

#[test]
fn a_row_is_quantified_so_that_each_call_adds_its_own_members() {
    let (mut table, [param, disc, chain]) =
        build_all([row([(8, Int)]), row([(16, Double)]), row([(16, pointer(Int))])]);
    assert_eq!(table.generalise(&[param], false).quantified[..], [param]);
    for argument in [disc, chain] {
        let mut instance = [param];
        table.instantiate(&mut instance);
        assert_eq!(table.coerce(argument, instance[0]), Coercion::Unified);
    }
    let shown = [param, disc, chain].map(|var| show(&mut table, var));
    assert_eq!(shown, ["{8: int | ..}", "{8: int, 16: double | ..}", "{8: int, 16: int* | ..}"]);
}

#[test]
fn an_instances_member_still_takes_in_its_neighbours() {
    let (mut table, [param, member, longer]) = build_all([row([(12, Int)]), Unbound, row([(4, Unbound), (8, Float)])]);
    table.select(param, 8, accessed(member)).unwrap();
    let mut instance = [param, member];
    table.instantiate(&mut instance);
    table.unify(instance[1], longer).unwrap();
    assert_eq!(show(&mut table, instance[0]), "{8: {4: int, 8: float | ..} | ..}");
}

#[test]
fn an_array_or_a_very_long_row_is_shared() {
    for (tree, shares_arrays, is_quantified) in [
        (pair(), false, true),
        (pair(), true, false),
        (row([(0, Int)]), true, true),
        (row([(0, Int), (4, Float)]), true, true),
        (ints_and(96, []), false, true),
        (ints_and(97, []), false, false),
    ] {
        let (mut table, [param]) = build_all([tree]);
        assert_eq!(table.generalise(&[param], shares_arrays).quantified.contains(&param), is_quantified);
        assert_eq!(table.caps.schemes, usize::from(!is_quantified && !shares_arrays));
    }
}

#[test]
fn a_variable_that_another_function_can_see_is_not_quantified() {
    let (mut table, [global, param, member]) = build_all([Unbound, pointer(Unbound), Unbound]);
    table.share(global);
    table.select(global, 8, accessed(member)).unwrap();
    table.unify(param, member).unwrap();
    assert!(table.generalise(&[param], false).quantified.is_empty());
}

#[test]
fn types_that_differ_only_very_deep_are_given_up_on() {
    let deep = |depth| (0..depth).fold(Int, |inner, level| sized(8 + 4 * level, row([(4, inner)])));
    for (depth, caps) in [(20, 0), (150, 1)] {
        let (mut table, [a, b]) = build_all([deep(depth), deep(depth)]);
        assert_eq!(table.unify(a, b).is_ok(), caps == 0);
        assert_eq!(table.caps.attempts, caps);
    }
}

#[test]
fn rows_with_near_members_unify_alike_in_either_order() {
    let outcome = |is_flipped: bool| {
        let mut table = Table::default();
        let mut rows = [row([(0, Unbound), (4, Int)]), row([(0, Double), (8, Int)])];
        rows.rotate_left(is_flipped.into());
        let [a, b] = rows.map(|tree| build(&mut table, &Strided(16, tree.into())));
        table.unify(a, b)
    };
    assert_eq!([outcome(false), outcome(true)], [Err(Clash); 2]);
}

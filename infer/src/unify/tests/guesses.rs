//! Groups of types that are likely to be one.

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::*;

/// Whether the group is one type, and what each of its types is afterwards.
fn group<const N: usize>(trees: [Tree; N]) -> (bool, [String; N]) {
    let (mut table, vars) = build_all(trees);
    let common = table.unify_group(&vars, Ground::Place);
    (common.is_some(), vars.map(|var| show(&mut table, var)))
}

#[test]
fn rows_that_agree_become_one() {
    let (agrees, types) = group([row([(4, Int)]), row([(8, Float)]), Unbound]);
    assert!(agrees);
    assert_eq!(types, ["{4: int, 8: float | ..}"; 3]);
}

#[test]
fn one_conflict_keeps_a_small_group_apart_but_not_a_large_one() {
    let int = |offset| row([(4, Int), (offset, Int)]);
    let odd = || row([(4, Float)]);
    let (agrees, types) = group([int(8), int(12), int(16), int(20), odd(), Unbound]);
    assert!(!agrees);
    assert_eq!(types[0], "{4: int, 8: int | ..}");
    let (agrees, types) = group([int(8), int(12), int(16), int(20), int(24), odd()]);
    assert!(agrees);
    assert_eq!(types[5], "{4: float | ..}");
}

#[test]
fn pointees_that_conflict_keep_two_vectors_apart() {
    let vector = |element| row([(0, Int), (8, pointer(element))]);
    assert!(!group([vector(Int), vector(Double)]).0);
    assert!(group([vector(Int), vector(Unbound)]).0);
    let large = |element| ints_and(7, [(32, pointer(element))]);
    assert!(group([large(Int), large(Double)]).0);
}

#[test]
fn in_a_group_of_several_types_those_with_much_in_common_are_one() {
    for (count, is_joined) in [(5, false), (6, true)] {
        let (agrees, types) =
            group([ints_and(count, [(40, Float)]), ints_and(count, [(44, Int)]), row([(0, Double), (8, Double)])]);
        assert!(!agrees);
        assert_eq!(types[0] == types[1], is_joined);
    }
}

#[test]
fn the_others_start_with_the_smallest_struct() {
    let (agrees, types) =
        group([sized(24, row([(16, Int)])), row([(0, sized(8, row([(4, Int)])))]), row([(0, Float), (32, Int)])]);
    assert!(agrees);
    assert_eq!(types[0], "{0: {0: float, 4: int | ..}:8, 16: int | ..}:24");
    assert_eq!(types[2], "{0: {0: float, 4: int | ..}:8, 32: int | ..}");
}

#[test]
fn only_a_union_by_names_is_marked_as_a_guess() {
    for ground in [Ground::Place, Ground::Names] {
        let (mut table, vars) = build_all([row([(4, Int)]), row([(8, Int)])]);
        table.unify_group(&vars, ground).unwrap();
        assert_eq!(table.is_guess(vars[0]), ground == Ground::Names);
    }
    for evidence in [Evidence::GUESSED, Evidence::ACCESSED] {
        let (mut table, [pointee, int]) = build_all([Unbound, Int]);
        table.select(pointee, 0, Member::new(int, evidence)).unwrap();
        assert_eq!(table.is_guess(pointee), evidence == Evidence::GUESSED);
    }
}

#[test]
fn a_redirected_pointer_leaves_its_old_pointee() {
    let (mut table, [ints, float]) = build_all([pointer(Int), Float]);
    table.redirect(ints, float);
    assert_eq!(show(&mut table, ints), "float*");
}

#[test]
fn a_type_is_tried_against_only_eight_others() {
    let (mut table, vars) =
        build_all([1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 9].map(|name| ints_and(6, [(24, named(name, Int))])));
    table.unify_alike(&vars, 6, Ground::Place);
    assert!(table.are_equal(vars[7], vars[9]));
    assert!(!table.are_equal(vars[8], vars[10]));
}

#[test]
fn a_struct_is_not_guessed_to_start_with_another_of_its_size() {
    assert!(!group([hinted(1, 8, Unbound), hinted(2, 8, Unbound)]).0);
}

#[test]
fn a_guessed_first_member_does_not_make_a_longer_row_a_guess() {
    let (mut table, [holder, int]) = build_all([row([(4, Float)]), Int]);
    table.select(holder, 0, Member::new(int, Evidence::GUESSED)).unwrap();
    assert!(!table.is_guess(holder));
}

#[test]
fn a_guess_stays_one_until_it_has_a_closed_type() {
    let (mut table, [a, b, longer, ints]) = build_all([row([(4, Int)]), row([(8, Int)]), ints_and(4, []), Ints]);
    table.unify_group(&[a, b], Ground::Names).unwrap();
    table.unify(a, longer).unwrap();
    assert!(table.is_guess(longer));
    table.unify(a, ints).unwrap();
    assert!(!table.is_guess(longer));
}

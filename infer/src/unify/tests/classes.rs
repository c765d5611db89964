//! What a class knows of itself, and what it keeps when it is made one with another.

use std::num::NonZeroU32;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::table::Clash;
use crate::unify::*;

#[test]
fn a_table_counts_its_variables_and_not_its_classes() {
    let (mut table, [a, b, c]) = build_all([Unbound, Unbound, Int]);
    table.unify(a, b).unwrap();
    assert_eq!(table.vars().collect::<Vec<_>>(), [a, b, c]);
}

#[test]
fn a_row_that_starts_with_a_whole_struct_is_as_strong_as_one() {
    let (mut table, vars) = build_all([row([(0, Int)]), row([(0, Declared(Int.into()))]), row([(0, Ints)])]);
    assert_eq!(vars.map(|var| table.strength(var)), [Strength::FirstMember, Strength::Row, Strength::FirstMember]);
}

#[test]
fn a_class_counts_as_a_member_only_while_it_is_open() {
    let (mut table, [member, int]) = build_all([Unbound, Int]);
    let holder = holder_of(&mut table, [(4, member)]);
    assert_eq!([holder, member].map(|var| table.is_member(var)), [false, true]);
    table.unify(member, int).unwrap();
    assert!(!table.is_member(member));
}

#[test]
fn a_union_shares_the_parts_of_a_class_only_if_the_other_is_shared() {
    for is_shared in [false, true] {
        let (mut table, [other, pointee]) = build_all([Unbound, Unbound]);
        let pointer = closed(&mut table, 3, 8, Parts::Pointee(pointee));
        if is_shared {
            table.share(other);
        }
        table.unify(other, pointer).unwrap();
        assert_eq!([pointer, pointee].map(|var| table.is_shared(var)), [is_shared; 2]);
    }
}

#[test]
fn a_member_that_replaces_another_in_a_shared_row_is_shared() {
    let (mut table, [holder, double]) = build_all([row([(8, Int)]), Double]);
    table.share(holder);
    table.select(holder, 8, accessed(double)).unwrap();
    assert!(table.is_shared(double));
}

#[test]
fn a_class_that_a_signature_has_twice_is_quantified_once() {
    let (mut table, [param]) = build_all([Unbound]);
    assert_eq!(table.generalise(&[param, param], false).quantified[..], [param]);
}

#[test]
fn of_two_rows_that_are_alike_the_older_keeps_its_names() {
    let with = |name| ints_and(7, [(40, named(name, Int))]);
    let (mut table, [older, newer]) = build_all([with(1), with(2)]);
    table.unify(newer, older).unwrap();
    assert_eq!(member_at(&mut table, newer, 40).name, NonZeroU32::new(1));
}

#[test]
fn a_struct_is_never_its_own_first_member_but_a_partial_row_may_be() {
    for (tree, outcome) in [(sized(8, Unbound), Err(Clash)), (Unbound, Ok(()))] {
        let (mut table, [inner, outer]) = build_all([sized(8, Unbound), tree]);
        table.select(outer, 0, accessed(inner)).unwrap();
        assert_eq!(table.unify(inner, outer), outcome);
    }
}

#[test]
fn a_pointee_becomes_a_struct_if_it_is_unbound_and_otherwise_starts_with_it() {
    let base = || pointer(hinted(1, 8, Unbound));
    assert_eq!(unified(&[pointer(Unbound), base()]).unwrap(), "S1{ | ..}:8*");
    assert_eq!(unified(&[pointer(row([(8, Int)])), base()]).unwrap(), "{0: S1{ | ..}:8, 8: int | ..}*");
}

#[test]
fn outside_a_union_a_shared_pointer_has_one_pointee() {
    let (mut table, [global, used]) = build_all([pointer(Unbound), pointer(Int)]);
    table.share(global);
    table.unify(global, used).unwrap();
    assert_eq!(show(&mut table, global), "int*");
}

//! How a member finds its place in an open row.

use std::num::NonZeroU32;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::fit::Tolerance;
use crate::unify::nesting::Nesting;
use crate::unify::table::Clash;
use crate::unify::*;

#[test]
fn a_first_member_is_cast_to_the_struct_that_starts_with_it() {
    let (mut table, [inner, outer]) = build_all([sized(8, Unbound), sized(16, Unbound)]);
    table.select(outer, 0, accessed(inner)).unwrap();
    assert_eq!(table.coerce(inner, outer), Coercion::Cast);
}

#[test]
fn a_flow_that_can_neither_descend_nor_unify_is_cast() {
    assert_eq!(coerced(Ints, row([(0, Double)])).0, Coercion::Cast);
}

#[test]
fn an_indexed_first_member_gets_no_name_and_only_in_a_row_a_stride() {
    for (tree, stride) in [(sized(16, Unbound), 4), (Declared(Int.into()), 0)] {
        let (mut table, [base, int]) = build_all([tree, Int]);
        assert_eq!(table.index(base, 4, Member { name: NonZeroU32::new(1), ..accessed(int) }), Coercion::Descended);
        let first = member_at(&mut table, base, 0);
        assert_eq!((first.name, first.stride), (None, stride));
    }
}

#[test]
fn only_a_declared_array_takes_an_access_beyond_its_first_element() {
    for (evidence, expected) in
        [(Evidence::DECLARED, "{4: {4: float | ..}:12 | ..}"), (Evidence::ACCESSED, "{4: { | ..}:12, 20: float | ..}")]
    {
        let (mut table, [holder, element, float]) = build_all([Unbound, sized(12, Unbound), Float]);
        table.select(holder, 4, Member { stride: 12, ..Member::new(element, evidence) }).unwrap();
        table.select(holder, 20, accessed(float)).unwrap();
        assert_eq!(show(&mut table, holder), expected);
    }
}

#[test]
fn a_number_that_fills_its_stride_is_in_no_struct_and_so_has_one_type() {
    assert_eq!(selected(Strided(4, row([(0, Int)]).into()), 0, Float), Err(Clash));
}

#[test]
fn the_middle_of_a_number_is_not_free_even_in_a_union() {
    for tree in [sized(8, row([(0, Double)])), Union(8, row([(0, Double)]).into())] {
        let (mut table, [holder, int]) = build_all([tree, Int]);
        assert_eq!(table.select_if_free(holder, 4, accessed(int)), Err(Clash));
    }
}

#[test]
fn a_number_that_covers_a_mere_address_does_not_clash() {
    assert_eq!(selected(row([(12, Unbound)]), 8, Double).unwrap(), "{8: double | ..}");
}

#[test]
fn a_conflict_inside_a_struct_marks_its_member_and_not_the_struct() {
    let inner = sized(8, row([(4, Float)]));
    assert_eq!(selected(row([(12, Int)]), 8, inner).unwrap(), "{8: {4: float! | ..}:8 | ..}");
}

#[test]
fn an_entry_of_a_row_that_has_been_folded_goes_within_the_stride() {
    let (mut table, [holder, int]) = build_all([Strided(8, Unbound.into()), Int]);
    table.attempt(Tolerance::Any, |table| table.put(holder, 12, accessed(int), Nesting::default())).unwrap();
    assert_eq!(show(&mut table, holder), "{4: int | ..}/8");
}

#[test]
fn a_row_grows_when_a_new_member_covers_its_last() {
    let (mut table, [inner, int, wide]) = build_all([row([(12, Int)]), Int, sized(16, Unbound)]);
    let outer = holder_of(&mut table, [(0, inner), (16, int)]);
    table.select(inner, 8, accessed(wide)).unwrap();
    assert_eq!(show(&mut table, outer), "{0: {8: {4: int, 8: int | ..}:16 | ..} | ..}");
}

#[test]
fn a_class_at_two_offsets_takes_in_its_neighbours_at_both() {
    let (mut table, [member, int, whole]) = build_all([Unbound, Int, sized(8, Unbound)]);
    let holder = holder_of(&mut table, [(0, member), (16, member), (20, int)]);
    table.unify(member, whole).unwrap();
    assert_eq!(show(&mut table, holder), "{0: {4: int | ..}:8, 16: {4: int | ..}:8 | ..}");
}

#[test]
fn a_member_that_was_absorbed_still_takes_in_its_neighbours() {
    let (mut table, [member, int, other, whole]) = build_all([Unbound, Int, row([(2, Byte)]), sized(8, Unbound)]);
    let holder = holder_of(&mut table, [(8, member), (12, int)]);
    table.unify(member, other).unwrap();
    table.unify(other, whole).unwrap();
    assert_eq!(show(&mut table, holder), "{8: {2: byte, 4: int | ..}:8 | ..}");
}

#[test]
fn a_member_may_grow_over_another_type_only_in_a_union() {
    for (tree, outcome) in [(Union(16, Unbound.into()), Ok(())), (sized(16, Unbound), Err(Clash))] {
        let (mut table, [holder, element, int, double]) = build_all([tree, Strided(8, Unbound.into()), Int, Double]);
        table.select(holder, 0, accessed(element)).unwrap();
        table.select(holder, 4, accessed(int)).unwrap();
        assert_eq!(table.unify(element, double), outcome);
    }
}

#[test]
fn the_check_of_a_row_finds_members_that_overlap() {
    for (offset, are_disjoint) in [(7, false), (8, true)] {
        let (mut table, [holder, byte]) = build_all([row([(0, Double)]), Byte]);
        table.set_member(holder, offset, Some(accessed(byte)));
        assert_eq!(table.has_disjoint_members(holder), are_disjoint);
    }
}

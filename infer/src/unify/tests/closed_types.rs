//! How a member finds its place in a closed type.

use std::num::NonZeroU32;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::fit::{MILD_CONFLICT, SEVERE_CONFLICT};
use crate::unify::table::Clash;
use crate::unify::*;

fn declared() -> Tree {
    Declared(Int.into())
}

/// The type that an address of which nothing else is known gets.
fn type_at(table: &mut Table, holder: Var, offset: i64) -> String {
    let address = table.unbound();
    table.select(holder, offset, accessed(address)).unwrap();
    show(table, address)
}

#[test]
fn an_address_gets_the_part_that_starts_there_and_an_array_decays() {
    let (mut table, [element, ints]) = build_all([declared(), Ints]);
    let array = array_of(&mut table, 48, element);
    assert_eq!(type_at(&mut table, element, 4), "float");
    assert_eq!(type_at(&mut table, array, 16), "{0: int, 4: float, 8: int*}");
    assert_eq!(type_at(&mut table, array, 20), "float");
    assert_eq!(type_at(&mut table, ints, 0), "int");
}

#[test]
fn a_last_array_of_at_most_one_element_runs_on_past_its_struct() {
    for (array_size, beyond) in [(0, "float"), (4, "float"), (8, "int")] {
        let (mut table, [int, float]) = build_all([Int, Float]);
        let tail = array_of(&mut table, array_size, float);
        let holder = struct_of(&mut table, 8 + array_size, [(0, int), (4, int), (8, tail)]);
        assert_eq!(type_at(&mut table, holder, 52), beyond);
        assert_eq!(type_at(&mut table, holder, -44), "int", "before its start lie whole structs");
    }
}

#[test]
fn a_closed_type_is_indexed_only_by_whole_elements() {
    let (mut table, [int]) = build_all([Int]);
    let empty = array_of(&mut table, 0, int);
    assert_eq!(table.index(int, 8, Member::single(int)), Coercion::Unified);
    assert_eq!(table.index(int, 6, Member::single(int)), Coercion::Cast);
    assert_eq!(table.index(empty, 4, Member::single(empty)), Coercion::Cast);
}

#[test]
fn a_conflict_is_mild_only_between_types_with_the_same_bytes() {
    for (offset, tree, weight) in [(4, Int, MILD_CONFLICT), (0, Double, SEVERE_CONFLICT), (6, Int, SEVERE_CONFLICT)] {
        let (mut table, [holder, member]) = build_all([declared(), tree]);
        table.select(holder, offset, accessed(member)).unwrap();
        assert_eq!(table.fit.conflicts, weight);
    }
}

#[test]
fn a_conflict_is_a_clash_outside_a_struct_or_for_a_listed_member() {
    assert_eq!(selected(Int, 0, Float), Err(Clash));
    assert_eq!(selected(Ints, 4, Float), Err(Clash));
    let (mut table, [holder, int]) = build_all([declared(), Int]);
    assert_eq!(table.select(holder, 4, Member::new(int, Evidence::HINTED)), Err(Clash));
}

#[test]
fn anything_may_be_kept_in_a_raw_struct() {
    let (mut table, [byte, double]) = build_all([Byte, Double]);
    let bytes = array_of(&mut table, 16, byte);
    let plain = struct_of(&mut table, 16, [(0, bytes)]);
    let ty = closed_type(&mut table, plain);
    let raw = table.add(Shape::Closed(Closed { is_raw: true, ..ty }));
    table.select(raw, 8, accessed(double)).unwrap();
    assert_eq!(show(&mut table, raw), "{0: [byte; 16 bytes]}");
}

#[test]
fn a_name_goes_to_the_outermost_member_that_starts_at_its_offset() {
    let name = NonZeroU32::new(1);
    for (offset, tree, expected) in [(8, Int, [name, None, None]), (12, Float, [None, None, name])] {
        let (mut table, [inner, member]) = build_all([declared(), tree]);
        let outer = struct_of(&mut table, 24, [(8, inner)]);
        table.select(outer, offset, Member { name, ..accessed(member) }).unwrap();
        assert_eq!([(outer, 8), (inner, 0), (inner, 4)].map(|(it, at)| member_at(&mut table, it, at).name), expected);
    }
}

#[test]
fn a_member_of_a_closed_struct_is_not_free_for_another_name() {
    let (mut table, [holder, float]) = build_all([declared(), Float]);
    let with = |name| Member { name: NonZeroU32::new(name), ..accessed(float) };
    table.select(holder, 4, with(1)).unwrap();
    assert_eq!(table.select_if_free(holder, 4, with(1)), Ok(()));
    assert_eq!(table.select_if_free(holder, 4, with(2)), Err(Clash));
}

#[test]
fn a_part_that_is_a_row_gains_what_lies_within_it() {
    let after = |offset, tree| {
        let (mut table, [part, member]) = build_all([sized(8, Unbound), tree]);
        let holder = struct_of(&mut table, 24, [(8, part)]);
        let outcome = table.select(holder, offset, accessed(member));
        outcome.map(|()| show(&mut table, holder))
    };
    assert_eq!(after(12, Float).unwrap(), "{8: {4: float | ..}:8}");
    assert_eq!(after(16, Float).unwrap(), "{8: { | ..}:8!}");
    assert_eq!(after(8, sized(8, row([(4, Int)]))).unwrap(), "{8: {4: int | ..}:8}");
    assert_eq!(after(8, row([(4, Int)])).unwrap(), "{8: {0: {4: int | ..} | ..}:8}");
    assert_eq!(after(12, sized(8, Unbound)), Err(Clash));
}

#[test]
fn two_uses_of_a_struct_pool_their_evidence() {
    let (mut table, [first, second, float]) = build_all([declared(), declared(), Float]);
    table.select(second, 4, accessed(float)).unwrap();
    table.unify(first, second).unwrap();
    assert_eq!(member_at(&mut table, first, 4).evidence, Evidence::DECLARED | Evidence::ACCESSED);
}

#[test]
fn a_struct_keeps_its_name_when_it_meets_a_use_that_has_none() {
    let (mut table, [first, second, name]) = build_all([declared(), declared(), hinted(1, 16, Unbound)]);
    table.unify(first, name).unwrap();
    table.unify(first, second).unwrap();
    assert_eq!(closed_type(&mut table, second).hint, Some(1));
}

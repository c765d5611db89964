//! When a row closes to an array's element, and how the struct that it otherwise closes to is laid out.

use std::num::NonZeroU32;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::*;

const REPORT: Closing = Closing::Report { has_hints: false };

fn closed_text(mut table: Table, var: Var, closing: Closing) -> String {
    table.close_rows(closing);
    show(&mut table, var)
}

/// What a row closes to that has one class at all these offsets.
fn repeated(tree: Tree, offsets: [i64; 2], closing: Closing) -> String {
    let (mut table, [member]) = build_all([tree]);
    let holder = holder_of(&mut table, offsets.map(|offset| (offset, member)));
    closed_text(table, holder, closing)
}

fn layout(tree: Tree, closing: Closing) -> Closed {
    let (mut table, [var]) = build_all([tree]);
    table.close_rows(closing);
    closed_type(&mut table, var)
}

fn indexed_floats() -> Tree {
    Strided(4, row([(0, Float)]).into())
}

/// A struct of 16 bytes, whose last 4 a holder may use.
fn padded(table: &mut Table) -> Var {
    let double = build(table, &Double);
    let var = struct_of(table, 16, [(0, double)]);
    let ty = closed_type(table, var);
    table.add(Shape::Closed(Closed { padding: 4, ..ty }))
}

#[test]
fn a_report_takes_a_large_struct_that_repeats_from_the_start_for_an_element() {
    let large = || Declared(Int.into());
    let text = "{0: int, 4: float, 8: int*}";
    assert_eq!(repeated(large(), [0, 32], REPORT), text);
    assert_eq!(repeated(large(), [16, 32], REPORT), format!("{{16: {text}, 32: {text}}}"));
    let small = sized(8, row([(4, Int)]));
    assert_eq!(repeated(small, [0, 8], REPORT), "{0: {4: int}, 8: {4: int}}");
    assert_eq!(repeated(Ints, [0, 16], REPORT), "{0: [int; 16 bytes], 16: [int; 16 bytes]}");
}

#[test]
fn a_report_takes_bytes_for_an_array_unless_one_has_a_name() {
    for (name, expected) in [(0, "byte"), (1, "{0: byte, 3: byte}")] {
        let (mut table, [byte]) = build_all([Byte]);
        let holder = holder_of(&mut table, [(0, byte)]);
        table.select(holder, 3, Member { name: NonZeroU32::new(name), ..accessed(byte) }).unwrap();
        assert_eq!(closed_text(table, holder, REPORT), expected);
    }
}

#[test]
fn pointers_are_an_array_only_if_they_have_one_pointee() {
    assert_eq!(repeated(pointer(Int), [0, 16], Closing::Storage), "int*");
    let (table, [holder]) = build_all([row([(0, pointer(Int)), (8, pointer(Float))])]);
    assert_eq!(closed_text(table, holder, Closing::Storage), "{0: int*, 8: float*}");
}

#[test]
fn a_part_of_a_later_element_does_not_keep_a_row_from_being_an_array() {
    // The element is `{ float, [2 x int] }`, with 4 bytes of padding.
    for (offset, is_array) in [(20, true), (24, true), (16, false), (22, false), (28, false)] {
        let (mut table, [float, int]) = build_all([Float, Int]);
        let ints = array_of(&mut table, 8, int);
        let element = struct_of(&mut table, 16, [(0, float), (4, ints)]);
        let holder = holder_of(&mut table, [(0, element), (offset, int)]);
        table.close_rows(Closing::Storage);
        assert_eq!(table.are_equal(holder, element), is_array, "an integer at {offset}");
    }
}

#[test]
fn a_member_of_no_bytes_is_left_out() {
    let (mut table, [int, float]) = build_all([Int, Float]);
    let empty = array_of(&mut table, 0, int);
    let holder = holder_of(&mut table, [(0, int), (4, float), (8, empty)]);
    assert_eq!(closed_text(table, holder, Closing::Storage), "{0: int, 4: float}");
}

#[test]
fn the_byte_that_one_struct_gives_an_address_is_no_member_of_another() {
    let (mut table, [int, float, address]) = build_all([Int, Float, Unbound]);
    holder_of(&mut table, [(0, int), (4, float), (8, address)]);
    let floats = holder_of(&mut table, [(0, float), (8, address)]);
    assert_eq!(closed_text(table, floats, Closing::Pointers), "float");
}

#[test]
fn code_keeps_a_member_unless_it_is_listed_and_never_used() {
    for (evidence, expected) in [
        (Evidence::HINTED, "{0: int}"),
        (Evidence::HINTED | Evidence::ACCESSED, "{0: int, 8: double}"),
        (Evidence::HINTED | Evidence::GUESSED, "{0: int, 8: double}"),
        (Evidence::HINTED | Evidence::ADDRESSED, "{0: int, 8: double}"),
        (Evidence::NONE, "{0: int, 8: double}"),
    ] {
        let (mut table, [holder, double]) = build_all([hinted(1, 16, row([(0, Int)])), Double]);
        table.select(holder, 8, Member::new(double, evidence)).unwrap();
        assert_eq!(closed_text(table, holder, Closing::Storage), expected, "{evidence:?}");
    }
}

#[test]
fn a_member_may_lie_in_the_padding_of_the_one_before() {
    let (mut table, [int]) = build_all([Int]);
    let base = padded(&mut table);
    let holder = holder_of(&mut table, [(0, base), (12, int)]);
    assert_eq!(closed_text(table, holder, REPORT), "{0: {0: double}, 12: int}");
}

#[test]
fn a_built_struct_says_what_is_padding_and_whether_it_is_exact_or_a_union() {
    let members = || row([(0, Double), (8, Int)]);
    let facts = |tree, closing| {
        let ty = layout(tree, closing);
        (ty.size, ty.padding, ty.is_exact, ty.is_raw)
    };
    assert_eq!(facts(members(), REPORT), (16, 4, false, false));
    assert_eq!(facts(members(), Closing::Storage), (16, 0, false, false));
    assert_eq!(facts(sized(16, members()), REPORT), (16, 0, true, false));
    assert_eq!(facts(Union(16, members().into()), REPORT), (16, 0, true, true));
}

#[test]
fn an_array_runs_on_over_the_members_that_are_its_elements() {
    for (offset, expected) in
        [(9, "{1: [float; 16 bytes], 17: int}"), (10, "{1: [float; 8 bytes], 10: float, 17: int}")]
    {
        let (mut table, [float, int]) = build_all([Float, Int]);
        let holder = holder_of(&mut table, [(offset, float), (17, int)]);
        table.select(holder, 1, Member { stride: 4, ..accessed(float) }).unwrap();
        assert_eq!(closed_text(table, holder, REPORT), expected);
    }
}

#[test]
fn a_built_array_is_a_type_of_its_own_and_no_longer_a_strided_member() {
    let (mut table, [holder]) = build_all([row([(32, Int)])]);
    let element = padded(&mut table);
    table.select(holder, 0, Member { stride: 16, ..accessed(element) }).unwrap();
    table.close_rows(REPORT);
    let member = member_at(&mut table, holder, 0);
    let array = closed_type(&mut table, member.var);
    assert_eq!((array.label, array.size, array.padding, member.stride), (Label::Built(None), 32, 0, 0));
}

#[test]
fn an_address_gets_no_byte_outside_its_struct_or_inside_an_array() {
    for offset in [-4, 1 << 31] {
        let tree = row([(0, Int), (4, Float), (offset, Unbound)]);
        assert_eq!(layout(tree.clone(), Closing::Pointers).size, 8);
        let (table, [holder]) = build_all([tree]);
        assert_eq!(closed_text(table, holder, Closing::Pointers), "{0: int, 4: float}");
    }
    let (table, [holder]) = build_all([row([(0, Int), (4, indexed_floats()), (12, Unbound), (20, Int)])]);
    assert_eq!(closed_text(table, holder, Closing::Pointers), "{0: int, 4: [float; 16 bytes], 20: int}");
}

#[test]
fn the_byte_for_an_address_keeps_its_name() {
    let (mut table, [holder]) = build_all([row([(0, Int), (4, Float), (8, named(7, Unbound))])]);
    table.close_rows(Closing::Pointers);
    assert_eq!(member_at(&mut table, holder, 8).name, NonZeroU32::new(7));
}

#[test]
fn after_closing_no_row_makes_room_for_a_member_that_grows() {
    let (mut table, [member, next, double]) = build_all([Unbound, Unbound, Double]);
    let holder = holder_of(&mut table, [(8, member), (12, next)]);
    table.close_rows(Closing::Storage);
    table.unify(member, double).unwrap();
    assert_eq!(show(&mut table, holder), "{8: double, 12: _ | ..}");
}

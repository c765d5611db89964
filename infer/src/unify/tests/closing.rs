//! What rows close to.

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::*;

const REPORT: Closing = Closing::Report { has_hints: false };

/// The type, and its size and alignment.
fn closed_form(tree: Tree, closing: Closing) -> (String, u64, u32) {
    let (mut table, [var]) = build_all([tree]);
    table.close_rows(closing);
    let Shape::Closed(closed) = table.shape(var) else { return ("open".into(), 0, 0) };
    (show(&mut table, var), closed.size, closed.align)
}

#[track_caller]
fn check(tree: Tree, closing: Closing, text: &str, size: u64) {
    let (shown, closed_size, _) = closed_form(tree, closing);
    assert_eq!((&*shown, closed_size), (text, size));
}

/// One class for all its members, as the IR's numbers have.
fn floats_at(offsets: &[i64], closing: Closing) -> String {
    let (mut table, [holder, float]) = build_all([Unbound, Float]);
    for &offset in offsets {
        table.select(holder, offset, accessed(float)).unwrap();
    }
    table.close_rows(closing);
    show(&mut table, holder)
}

#[test]
fn code_takes_a_row_of_one_type_for_an_array_and_a_report_does_not() {
    assert_eq!(floats_at(&[0, 8], Closing::Storage), "float");
    assert_eq!(floats_at(&[16], Closing::Storage), "float");
    assert_eq!(floats_at(&[0, 8], REPORT), "{0: float, 8: float}");
    assert_eq!(floats_at(&[16], REPORT), "{16: float}");
    assert_eq!(floats_at(&[0], REPORT), "float");
    assert_eq!(floats_at(&[-4, 0], REPORT), "float");
    assert_eq!(floats_at(&[0, 8], Closing::Report { has_hints: true }), "float");
}

#[test]
fn a_struct_is_as_large_as_its_stride_or_its_size_or_its_members() {
    let members = || row([(0, Double), (8, Int)]);
    check(Strided(32, members().into()), Closing::Storage, "{0: double, 8: int}", 32);
    check(members(), Closing::Storage, "{0: double, 8: int}", 16);
    check(sized(32, members()), REPORT, "{0: double, 8: int}", 32);
    check(sized(32, members()), Closing::Storage, "{0: double, 8: int}", 16);
    check(hinted(1, 20, members()), REPORT, "{0: double, 8: int}", 24);
    assert_eq!(closed_form(sized(12, members()), REPORT), ("{0: double, 8: int}".into(), 12, 1));
    check(Strided(32, row([(0, Double)]).into()), Closing::Storage, "double", 8);
    check(Strided(12, row([(0, Double)]).into()), REPORT, "{0: double}", 12);
    check(sized(8, row([(0, Double)])), REPORT, "double", 8);
    check(sized(16, row([(0, Double)])), REPORT, "{0: double}", 16);
    check(sized(16, Unbound), REPORT, "open", 0);
}

#[test]
fn code_leaves_out_what_it_cannot_express_or_does_not_use() {
    let packed = || row([(0, Byte), (1, Int)]);
    check(packed(), Closing::Storage, "{0: byte}", 1);
    assert_eq!(closed_form(packed(), REPORT), ("{0: byte, 1: int}".into(), 5, 1));
    let listed = || hinted(1, 24, row([(0, Int), (8, Double), (16, Unbound)]));
    check(listed(), Closing::Pointers, "{0: int}", 24);
    check(listed(), REPORT, "{0: int, 8: double}", 24);
    check(hinted(1, 8, Unbound), Closing::Pointers, "{0: fallback}", 8);
    check(hinted(1, 8, Unbound), REPORT, "{}", 8);
}

#[test]
fn an_address_that_is_only_taken_is_a_byte() {
    let members = || row([(0, Int), (4, Float), (12, Unbound)]);
    check(members(), Closing::Pointers, "{0: int, 4: float, 12: fallback}", 16);
    check(members(), Closing::Storage, "{0: int, 4: float}", 8);
}

#[test]
fn an_indexed_member_is_an_array_up_to_the_next() {
    let indexed = |stride| Strided(stride, row([(0, Float)]).into());
    check(row([(0, Int), (4, indexed(4)), (20, Int)]), REPORT, "{0: int, 4: [float; 16 bytes], 20: int}", 24);
    check(row([(0, Int), (4, indexed(8)), (20, Int)]), REPORT, "{0: int, 4: float, 20: int}", 24);
    check(row([(0, Int), (4, indexed(8)), (20, Int)]), Closing::Storage, "{0: int, 4: [float; 16 bytes], 20: int}", 24);
    check(Strided(8, row([(0, Int), (4, indexed(8))]).into()), Closing::Storage, "{0: int, 4: float}", 8);
    check(sized(40, row([(0, indexed(4))])), REPORT, "[float; 40 bytes]", 40);
}

#[test]
fn a_cycle_through_a_pointer_is_a_recursive_type() {
    for (first, expected) in [(Int, "{0: int, 8: itself*}"), (Unbound, "{8: itself*}")] {
        let (mut table, [node]) = build_all([row([(0, first)])]);
        let link = closed(&mut table, 3, 8, Parts::Pointee(node));
        table.select(node, 8, accessed(link)).unwrap();
        table.close_rows(Closing::Storage);
        assert_eq!(show(&mut table, node), expected);
    }
}

#[test]
fn a_struct_that_is_too_deep_or_too_long_leaves_members_out_and_says_so() {
    let deep = |depth| (0..depth).fold(Int, |inner, level| sized(12 + 8 * level, row([(0, Float), (8, inner)])));
    for (tree, left_out) in [(deep(32), 0), (deep(33), 1), (ints_and(8000, []), 0), (ints_and(8002, []), 2)] {
        let (mut table, _) = build_all([tree]);
        table.close_rows(REPORT);
        assert_eq!(table.caps.members, left_out);
    }
}

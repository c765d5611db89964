//! The bounds on an attempt's work.

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::fit::Fit;
use crate::unify::nesting::{DEEPEST, LONG_ROW};
use crate::unify::table::Clash;
use crate::unify::*;

#[test]
fn an_attempt_gives_up_once_when_its_alternatives_run_out() {
    let mut table = Table::default();
    table.retries = 3;
    for caps in [0, 0, 1, 1] {
        assert_eq!(table.succeeds(|_| Ok(())), table.caps.attempts == 0);
        assert!(!table.succeeds(|_| Err(Clash)));
        assert_eq!(table.caps.attempts, caps);
    }
    table.give_up();
    assert_eq!(table.caps.attempts, 1);
}

#[test]
fn an_alternative_is_judged_by_its_own_agreements_and_conflicts() {
    let fit = |agreements, conflicts| Fit { agreements, conflicts };
    assert_eq!(fit(10, 4).since(fit(8, 1)), fit(2, 3));
}

#[test]
fn long_rows_have_a_budget_of_32_moves_for_each_variable() {
    let (mut table, _) = build_all([const { Unbound }; 10]);
    assert_eq!(table.spend(321), Err(Clash));
    assert_eq!(table.spend(LONG_ROW + 1), Ok(()));
    assert_eq!(table.spend(320 - LONG_ROW - 1), Ok(()));
    assert_eq!(table.spend(LONG_ROW + 1), Err(Clash));
    assert_eq!(table.spend(LONG_ROW), Ok(()), "a short row is free");
}

#[test]
fn a_clash_of_long_rows_that_is_tried_again_and_again_is_given_up_on() {
    let floats = Row((0..200).map(|index| (4 * index, Float)).collect());
    let (mut table, [a, b]) = build_all([ints_and(200, []), floats]);
    assert_eq!((table.unify(a, b), table.caps.attempts), (Err(Clash), 0));
    assert!((0..100).any(|_| table.unify(a, b).is_err() && table.caps.attempts == 1));
}

#[test]
fn a_member_that_grows_in_very_many_rows_counts_against_the_budget() {
    for (holders, moved) in [(100, 0), (200, 2 * LONG_ROW)] {
        let (mut table, [member, int]) = build_all([Unbound, Int]);
        for _ in 0..holders {
            holder_of(&mut table, [(4, member)]);
        }
        table.unify(member, int).unwrap();
        assert_eq!(table.moved, moved);
    }
}

#[test]
fn a_row_is_searched_for_itself_unless_it_is_long() {
    for (others, stride) in [(LONG_ROW, Some(1024)), (LONG_ROW + 1, None)] {
        let (mut table, [cursor, next]) = build_all([ints_and(others as i64, []), Unbound]);
        table.select(cursor, 1024, accessed(next)).unwrap();
        let outcome = table.unify(cursor, next);
        let Shape::Open(open) = table.shape(cursor) else { panic!("it is still a row") };
        assert_eq!(outcome.ok().map(|()| open.stride), stride);
    }
}

#[test]
fn a_chain_of_pointers_unifies_however_long_it_is() {
    let (mut table, ends) = build_all([Int, Unbound]);
    let [a, b] = ends.map(|end| (0..2 * DEEPEST).fold(end, |it, _| closed(&mut table, 3, 8, Parts::Pointee(it))));
    table.unify(a, b).unwrap();
    assert!(table.are_equal(ends[0], ends[1]));
    assert_eq!(table.caps.attempts, 0);
}

#[test]
fn a_query_looks_through_32_first_members() {
    let (mut table, [int]) = build_all([Int]);
    let outer = (0..40).fold(int, |inner, _| struct_of(&mut table, 4, [(0, inner)]));
    assert_eq!(table.first_members(outer).len(), 32);
}

#[test]
fn a_row_grows_at_most_16_times_in_one_attempt() {
    for (growths, outcome) in [(16, Ok(())), (17, Err(Clash))] {
        let (mut table, [member, first]) = build_all([Unbound, row([(7, Byte)])]);
        // Each neighbour that the member takes in makes it reach the one in the next row.
        for index in 1..growths {
            let neighbour = build(&mut table, &row([(7, Byte)]));
            holder_of(&mut table, [(0, member), (4 * index, neighbour)]);
        }
        holder_of(&mut table, [(0, member)]);
        assert_eq!(table.unify(member, first), outcome);
    }
}

#[test]
fn a_member_that_learns_its_size_must_still_fit_its_holders_stride() {
    let (mut table, [holder, member, whole]) = build_all([Unbound, row([(4, Int)]), sized(8, row([(4, Int)]))]);
    assert_eq!(table.index(holder, 8, Member::single(holder)), Coercion::Unified);
    table.select(holder, 4, accessed(member)).unwrap();
    assert_eq!(table.unify(member, whole), Err(Clash));
}

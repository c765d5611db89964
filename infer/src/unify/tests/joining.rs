//! What a row keeps of two members at one offset.

use std::num::NonZeroU32;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::fit::MILD_CONFLICT;
use crate::unify::table::Clash;
use crate::unify::*;

#[test]
fn two_entries_for_one_place_add_up() {
    let (mut table, [holder, int]) = build_all([Unbound, Int]);
    let name = NonZeroU32::new(1);
    table.select(holder, 4, Member { stride: 8, ..accessed(int) }).unwrap();
    table.select(holder, 4, Member { stride: 12, name, ..Member::new(int, Evidence::ADDRESSED) }).unwrap();
    let evidence = Evidence::ACCESSED | Evidence::ADDRESSED;
    assert_eq!(member_at(&mut table, holder, 4), Member { var: int, stride: 4, name, evidence, votes: 2 });
}

#[test]
fn a_second_name_is_a_conflict_unless_debug_info_gave_the_first_or_it_has_clashed() {
    for (tree, evidence, conflicts) in [
        (hinted(1, 8, Unbound), Evidence::DECLARED, 0),
        (hinted(1, 8, Unbound), Evidence::HINTED, MILD_CONFLICT),
        (Unbound, Evidence::DECLARED, MILD_CONFLICT),
        (Unbound, Evidence::CLASHED, 0),
    ] {
        let (mut table, [holder, int]) = build_all([tree, Int]);
        table.select(holder, 4, Member { name: NonZeroU32::new(1), ..Member::new(int, evidence) }).unwrap();
        table.select(holder, 4, Member { name: NonZeroU32::new(2), ..accessed(int) }).unwrap();
        assert_eq!(table.fit.conflicts, conflicts, "{evidence:?}");
    }
}

#[test]
fn a_row_of_a_numbers_size_is_that_number() {
    assert_eq!(selected(row([(8, Int)]), 8, sized(4, Unbound)).unwrap(), "{8: int | ..}");
}

#[test]
fn a_struct_that_starts_with_an_array_does_not_become_an_array() {
    let (mut table, [inner, float]) = build_all([sized(16, Unbound), Float]);
    let outer = holder_of(&mut table, [(8, inner)]);
    table.select(outer, 8, Member { stride: 4, ..accessed(float) }).unwrap();
    assert_eq!([(outer, 8), (inner, 0)].map(|(it, at)| member_at(&mut table, it, at).stride), [0, 4]);
}

#[test]
fn a_hinted_struct_does_not_favour_a_member_that_it_does_not_list() {
    let (mut table, [holder, int, double]) = build_all([hinted(1, 16, Unbound), Int, Double]);
    table.select(holder, 8, accessed(int)).unwrap();
    table.select(holder, 8, accessed(double)).unwrap();
    assert_eq!(show(&mut table, holder), "S1{8: double! | ..}:16");
}

#[test]
fn the_most_used_member_stays_except_that_a_union_keeps_the_widest() {
    let union = || Union(8, Unbound.into());
    for (tree, rival, expected) in [
        (sized(8, Unbound), Double, "{0: int! | ..}:8"),
        (union(), Double, "{0: double! | ..}:8"),
        (union(), Float, "{0: int! | ..}:8"),
    ] {
        let (mut table, [holder, int, rival]) = build_all([tree, Int, rival]);
        for member in [int, int, rival] {
            table.select(holder, 0, accessed(member)).unwrap();
        }
        assert_eq!(show(&mut table, holder), expected);
    }
}

#[test]
fn a_struct_does_not_take_in_a_number_that_is_larger_than_what_is_known_of_it() {
    let (mut table, [holder, other]) = build_all([row([(8, Double)]), hinted(1, 0, Unbound)]);
    assert_eq!(table.select_if_free(holder, 8, accessed(other)), Err(Clash));
}

#[test]
fn a_member_that_was_indexed_stays_an_array_when_it_meets_its_element() {
    let (mut table, [holder, cursor, int]) = build_all([Unbound, Strided(4, row([(0, Int)]).into()), Int]);
    table.select(holder, 8, accessed(cursor)).unwrap();
    table.select(holder, 8, accessed(int)).unwrap();
    assert_eq!(member_at(&mut table, holder, 8).stride, 4);
}

#[test]
fn which_of_two_structs_stays_does_not_depend_on_their_order() {
    let kept = |structs: [Tree; 2]| {
        let (mut table, [first, second]) = build_all(structs);
        let holder = holder_of(&mut table, [(8, first), (8, second)]);
        show(&mut table, holder)
    };
    let ints = sized(8, row([(0, Int), (4, Int)]));
    let floats = sized(8, row([(0, Float), (4, Float)]));
    assert_eq!(kept([ints.clone(), floats.clone()]), kept([floats, ints]));
}

#[test]
fn whether_an_arrays_element_may_be_a_union_does_not_depend_on_order() {
    for [first, second] in [[Int, Double], [Double, Int]] {
        assert_eq!(selected(Strided(8, row([(0, first)]).into()), 0, second), Err(Clash));
    }
}

#[test]
fn towers_of_structs_that_conflict_at_the_bottom_are_not_tried_at_every_height() {
    let tower = |bottom| (0..12).fold(row([(0, bottom)]), |inner, _| sized(8, row([(0, inner)])));
    let (mut table, [a, b]) = build_all([tower(Int), tower(Float)]);
    assert_eq!(table.unify(a, b), Err(Clash));
    assert_eq!(table.caps.attempts, 0);
}

#[test]
fn two_shared_members_keep_their_pointees_if_those_are_surely_different() {
    let complete = |name| (hinted(name, 8, Unbound), true);
    let open = |tree| (tree, false);
    for (pointees, is_shared, stay_apart) in [
        ([open(Int), open(Float)], [true, true], true),
        ([open(Int), open(Int)], [true, true], false),
        ([open(Int), open(Float)], [true, false], false),
        ([open(Int), open(Float)], [false, true], false),
        ([complete(1), complete(2)], [true, true], true),
        ([complete(1), open(Int)], [true, true], true),
        ([open(hinted(1, 8, Unbound)), open(hinted(2, 8, Unbound))], [true, true], false),
    ] {
        let mut table = Table::default();
        let members = pointees.clone().map(|(tree, is_complete)| {
            let pointee = build(&mut table, &tree);
            if is_complete {
                table.complete(pointee);
            }
            closed(&mut table, 3, 8, Parts::Pointee(pointee))
        });
        for (member, _) in members.into_iter().zip(is_shared).filter(|&(_, is_shared)| is_shared) {
            table.share(member);
        }
        holder_of(&mut table, members.map(|member| (8, member)));
        assert_eq!(!table.are_equal(members[0], members[1]), stay_apart, "{pointees:?} {is_shared:?}");
    }
}

#[test]
fn a_member_does_not_grow_with_a_row_that_has_flowed_to_it() {
    let (mut table, [list, link, float]) = build_all([row([(0, Int)]), row([(0, Int)]), Float]);
    let node = holder_of(&mut table, [(8, link)]);
    assert_eq!(table.coerce(list, link), Coercion::Descended);
    table.select(list, 4, accessed(float)).unwrap();
    assert_eq!(table.extent(node), 12);
}

#[test]
fn only_an_open_row_that_is_no_member_descends_to_a_scalar_member() {
    for (from, is_member) in [(Unbound, false), (Int, false), (row([(0, Int)]), true)] {
        let (mut table, [from, link]) = build_all([from, row([(0, Int)])]);
        holder_of(&mut table, [(8, link)]);
        if is_member {
            holder_of(&mut table, [(4, from)]);
        }
        assert_eq!(table.coerce(from, link), Coercion::Unified);
    }
}

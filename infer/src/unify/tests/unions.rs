//! Rows whose members may have several types.

use std::num::NonZeroU32;

use super::trees::Tree::*;
use super::trees::*;
use crate::unify::*;

fn union_of(table: &mut Table, size: u32, is_named: bool) -> Var {
    let hint = is_named.then_some(Hint { name: 1, is_complete: false, naming: Naming::MayBeDeclared });
    table.add(Shape::Open(Open { size, hint, is_union: true, ..Open::default() }))
}

#[test]
fn a_struct_at_a_unions_offset_is_a_variant_unless_it_may_be_a_copy_of_a_named_one() {
    let members = || row([(4, Int)]);
    for (is_named, tree, is_copy) in [
        (true, sized(8, members()), true),
        (false, sized(8, members()), false),
        (true, members(), false),
        (true, sized(6, row([(4, Byte)])), false),
    ] {
        let (mut table, [other]) = build_all([tree.clone()]);
        let union = union_of(&mut table, 8, is_named);
        let holder = holder_of(&mut table, [(8, union), (8, other)]);
        assert_eq!(table.are_equal(union, other), is_copy, "{tree:?}");
        assert_eq!(member_at(&mut table, holder, 8).var, union);
    }
}

#[test]
fn a_pointer_to_a_union_may_become_one_to_any_number_in_it() {
    assert_eq!(coerced(Union(8, row([(0, Int)]).into()), Float).0, Coercion::Descended);
}

#[test]
fn a_named_union_may_be_a_declared_struct_that_lists_another_variant() {
    let (mut table, [declared, int]) = build_all([Declared(Int.into()), Int]);
    let union = union_of(&mut table, 16, true);
    table.select(union, 4, Member::new(int, Evidence::HINTED)).unwrap();
    assert_eq!(table.unify(union, declared), Ok(()));
}

#[test]
fn a_union_keeps_an_array_whole() {
    let element = Strided(8, row([(4, Int)]).into());
    assert_eq!(selected(Union(16, Unbound.into()), 0, element).unwrap(), "{0: {4: int | ..}/8 | ..}:16");
}

#[test]
fn a_variant_gives_its_name_to_its_first_number_only() {
    let variant = row([(0, named(2, Int)), (4, named(3, Float))]);
    let (mut table, [union]) = build_all([Union(8, row([(0, named(1, variant))]).into())]);
    assert_eq!([0, 4].map(|offset| member_at(&mut table, union, offset).name), [1, 3].map(NonZeroU32::new));
}

// A crate that names no allocator gets the heap.
// FLAGS: --entry test
// EXPECT: 13 186 6 2080
#![no_std]
extern crate alloc;
use alloc::{boxed::Box, vec::Vec};

struct Tree(u32, Option<Box<Tree>>, Option<Box<Tree>>);

fn build(values: &[u32]) -> Option<Box<Tree>> {
    let (left, rest) = values.split_at(values.len() / 2);
    let (&middle, right) = rest.split_first()?;
    Some(Box::new(Tree(middle, build(left), build(right))))
}

fn sum(tree: &Option<Box<Tree>>) -> u32 {
    tree.as_ref().map_or(0, |tree| sum(&tree.1) + tree.0 + sum(&tree.2))
}

#[no_mangle]
pub extern "C" fn test(out: &mut [u32; 64], input: &[u32; 64]) {
    let kept: Vec<u32> = input.iter().filter(|&&it| it % 5 == 2).map(|it| it * 3).collect();
    out[..3].copy_from_slice(&[kept.len() as u32, kept[kept.len() - 1], kept[0]]);
    out[3] = sum(&build(input));
}

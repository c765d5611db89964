//! One pass of a radix sort, which orders the keys by one byte and keeps the order of equals.
//!
//! A table has a row for each digit, and a column for each workgroup.

#![forbid(unsafe_code)]

use spv_infer_kernel::{Slot, barrier, global_index, kernel, local_index, workgroup_count, workgroup_id};

/// The number of digits, and of keys in a workgroup.
pub const RADIX: usize = 256;

fn digit(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % RADIX
}

fn cell(digit: usize) -> usize {
    digit * workgroup_count().x + workgroup_id().x
}

/// Fills the table with how many keys have each digit.
#[kernel(workgroup_size = RADIX)]
pub fn count(keys: &[u32], shift: u32, table: &[Slot<u32>], #[shared] counts: &[Slot<u32>; RADIX]) {
    if let Some(&key) = keys.get(global_index()) {
        counts[digit(key, shift)].fetch_add(1);
    }
    barrier();
    table[cell(local_index())].set(counts[local_index()].get());
}

/// Replaces each count with the sum of those before it. One workgroup does this, with a row for each invocation.
#[kernel(workgroup_size = RADIX)]
pub fn scan(table: &[Slot<u32>], #[shared] totals: &[Slot<u32>; RADIX]) {
    let width = table.len() / RADIX;
    let row = &table[local_index() * width..][..width];
    totals[local_index()].set(row.iter().map(Slot::get).sum());
    barrier();
    let mut sum = totals[..local_index()].iter().map(Slot::get).sum();
    for count in row {
        sum += count.swap(sum);
    }
}

/// Moves each key to its cell's start, after those of its workgroup that come before it.
#[kernel(workgroup_size = RADIX)]
pub fn scatter(keys: &[u32], shift: u32, table: &[u32], sorted: &[Slot<u32>], #[shared] digits: &[Slot<u32>; RADIX]) {
    let Some(&key) = keys.get(global_index()) else { return };
    let own = digit(key, shift);
    digits[local_index()].set(own as u32);
    barrier();
    let rank = digits[..local_index()].iter().filter(|other| other.get() == own as u32).count();
    sorted[table[cell(own)] as usize + rank].set(key);
}

#[test]
fn a_pass_orders_by_one_byte() {
    let keys: Vec<u32> = (0..700u32).map(|index| index.wrapping_mul(2_654_435_761)).collect();
    let mut table = vec![0; keys.len().next_multiple_of(RADIX)];
    let mut sorted = vec![0; keys.len()];
    count::run_on_cpu(keys.len(), &keys, 8, &mut table);
    scan::run_on_cpu(RADIX, &mut table);
    scatter::run_on_cpu(keys.len(), &keys, 8, &table, &mut sorted);

    let mut expected = keys;
    expected.sort_by_key(|&key| digit(key, 8));
    assert_eq!(sorted, expected);
}

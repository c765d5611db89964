//! Sorts numbers on the best Vulkan device, and checks them against the CPU.

use sort_kernels::RADIX;

spv_infer_run::bindings!(mod gpu = "sort_kernels");

fn main() -> spv_infer_run::Result<()> {
    let mut numbers: Vec<u32> = (0..100_000u32).map(|index| index.wrapping_mul(index ^ 2_654_435_761)).collect();
    let count = numbers.len();

    let gpu = gpu::load()?;
    let mut keys = gpu.buffer(&numbers)?;
    let mut sorted = gpu.zeroed_buffer(count)?;
    let mut table = gpu.zeroed_buffer(count.next_multiple_of(RADIX))?;
    for shift in [0, 8, 16, 24] {
        gpu.count(count, &keys, shift, &mut table)?;
        gpu.scan(RADIX, &mut table)?;
        gpu.scatter(count, &keys, shift, &table, &mut sorted)?;
        std::mem::swap(&mut keys, &mut sorted);
    }

    numbers.sort_unstable();
    assert!(keys.read()? == numbers, "the device and the CPU disagree");
    println!("{} sorted {count} numbers as the CPU does", gpu.device().adapter().name());
    Ok(())
}

// A median filter over five samples, with slices, iterators and the standard library's sort.
//   rustc --edition 2021 --crate-type lib -O -C panic=abort -C codegen-units=1 --emit llvm-bc median.rs
//   spv-compile median.bc --entry median --target vulkan -o median.spv
extern "C" {
    fn spv_global_id(axis: u32) -> usize;
}

fn median_around(samples: &[i32], centre: usize) -> i32 {
    let mut window: [i32; 5] = core::array::from_fn(|i| samples[(centre + i).saturating_sub(2).min(samples.len() - 1)]);
    window.sort_unstable();
    window[2]
}

/// # Safety
/// Both buffers hold `count` numbers.
#[no_mangle]
pub unsafe extern "C" fn median(filtered: *mut i32, samples: *const i32, count: u32) {
    let id = spv_global_id(0);
    let samples = core::slice::from_raw_parts(samples, count as usize);
    if id < samples.len() {
        *filtered.add(id) = median_around(samples, id);
    }
}

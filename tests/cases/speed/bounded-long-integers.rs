//! Indices that their tests bound are computed in 32 bits, as is a division of two of them.
// TARGETS: vulkan
// FLAGS: --entry test
// EXPECT: 9 3 1
// ASM-NOT: OpCapability Int64
#![no_std]

#[no_mangle]
pub unsafe extern "C" fn test(out: &mut [u32; 64], input: *const u32) {
    let words = core::slice::from_raw_parts(input, *input.add(19) as usize);
    let Some(place) = words.iter().position(|&word| word * word > 90) else { return };
    let width = core::cmp::max(*input.add(2) as usize, 1);
    out[0] = place as u32;
    out[1] = (place / width) as u32;
    out[2] = (core::cmp::min(place, 7) % width) as u32;
}

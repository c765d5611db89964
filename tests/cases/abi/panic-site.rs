// A panic names its function and its line, with no debug info, and the next launch starts afresh.
// FLAGS: --entry test --abi panics
// RUN:
// ARG: buffer 0*4
// EXPECT: 1 0 0 0
// ARG: value 4
// PANICS: panicked in `test`
// PANICS: panic_bounds_check
// PANICS: panic-site.rs:25
// RUN:
// ARG: buffer 0*4
// ARG: value 3
// PANICS: panic-site.rs:26
// RUN:
// ARG: buffer 0*4
// EXPECT: 1 2 0 0
// ARG: value 1
#![no_std]

#[unsafe(no_mangle)]
pub extern "C" fn test(out: &mut [u32; 4], index: u32) {
    // The store is volatile, so that it stays ahead of the check.
    unsafe { core::ptr::write_volatile(out.as_mut_ptr(), 1) };
    let index = index as usize;
    out[index] = 2;
    assert!(index != 3);
}

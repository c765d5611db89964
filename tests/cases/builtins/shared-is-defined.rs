// A static's name is mangled.
// FLAGS: --entry test
// RUN: test global=8 local=4
// ARG: buffer 0*8
// EXPECT: 3 2 1 0 7 6 5 4
#![no_std]
#![allow(non_upper_case_globals)]

extern "C" {
    fn spv_local_id(axis: u32) -> usize;
    fn spv_global_id(axis: u32) -> usize;
    fn spv_barrier();
}

static mut spv_shared_tile: [u32; 4] = [0; 4];

#[no_mangle]
pub unsafe extern "C" fn test(out: *mut u32) {
    let own = spv_local_id(0) % 4;
    spv_shared_tile[own] += spv_global_id(0) as u32;
    spv_barrier();
    *out.add(spv_global_id(0)) = spv_shared_tile[3 - own];
}

// FLAGS: --entry test
// RUN: test global=8 local=4
// ARG: buffer 0..8
// EXPECT: 203 202 201 200 217 216 215 214
extern "C" {
    fn spv_global_id(axis: u32) -> usize;
    fn spv_local_id(axis: u32) -> usize;
    fn spv_group_id(axis: u32) -> u32;
    fn spv_num_groups(axis: u32) -> u32;
    fn spv_barrier();
    static mut spv_shared_tile: [u32; 4];
}

#[no_mangle]
pub unsafe extern "C" fn test(data: *mut u32) {
    let (own, lane) = (data.add(spv_global_id(0)), spv_local_id(0) % 4);
    spv_shared_tile[lane] = *own;
    spv_barrier();
    *own = spv_shared_tile[3 - lane] + 10 * spv_group_id(0) + 100 * spv_num_groups(0);
}

// The sum of each group of 256 numbers, by halving.
// LAUNCH: 4096 / 256
// ARGS: u32[4096] u32[1048576]<100
extern "C" {
    fn spv_local_id(axis: u32) -> usize;
    fn spv_group_id(axis: u32) -> usize;
    fn spv_barrier();
    static mut spv_shared_slots: [u32; 256];
}

#[no_mangle]
pub unsafe extern "C" fn run(sums: *mut u32, numbers: *const u32) {
    let slots = &mut *std::ptr::addr_of_mut!(spv_shared_slots);
    let id = spv_local_id(0);
    slots[id] = *numbers.add(spv_group_id(0) * 256 + id);
    let mut half = 128;
    while half > 0 {
        spv_barrier();
        if id < half {
            slots[id] += slots[id + half];
        }
        half /= 2;
    }
    if id == 0 {
        *sums.add(spv_group_id(0)) = slots[0];
    }
}

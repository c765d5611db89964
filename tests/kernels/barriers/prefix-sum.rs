// Hillis and Steele's prefix sum, for each group of 256 numbers.
// LAUNCH: 4096 / 256
// ARGS: u32[1048576] u32[1048576]<100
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
    let index = spv_group_id(0) * 256 + id;
    slots[id] = *numbers.add(index);
    let mut step = 1;
    while step < 256 {
        spv_barrier();
        let earlier = if id >= step { slots[id - step] } else { 0 };
        spv_barrier();
        if id >= step {
            slots[id] += earlier;
        }
        step *= 2;
    }
    *sums.add(index) = slots[id];
}

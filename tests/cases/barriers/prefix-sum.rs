// rustc copies the first barrier into both arms, since the same test follows it. The indices are checked.
// BUILD: rustc -O
// BUILD: rustc -C opt-level=1
// FLAGS: --entry test
// RUN: test global=64 local=64
// EXPECT: 1 3 6 10 15 21 28 36 45 55 66 78 91 105 120 136 153 171 190 210 231 253 276 300 325 351 378 406 435 465 496
// EXPECT: 528 561 595 630 666 703 741 780 820 861 903 946 990 1035 1081 1128 1176 1225 1275 1326 1378 1431 1485 1540
// EXPECT: 1596 1653 1711 1770 1830 1891 1953 2016 2080
extern "C" {
    fn spv_local_id(axis: u32) -> usize;
    fn spv_barrier();
    static mut spv_shared_slots: [u32; 64];
}

#[no_mangle]
pub unsafe extern "C" fn test(out: *mut u32, input: *const u32) {
    let slots = &mut *std::ptr::addr_of_mut!(spv_shared_slots);
    let id = spv_local_id(0);
    slots[id] = *input.add(id);
    let mut step = 1;
    while step < *input.add(63) as usize {
        spv_barrier();
        let earlier = if id >= step { slots[id - step] } else { 0 };
        spv_barrier();
        if id >= step {
            slots[id] += earlier;
        }
        step *= 2;
    }
    *out.add(id) = slots[id];
}

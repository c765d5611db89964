//! Hashes each record of a buffer with SipHash-2-4, from an unedited crate.
#![no_std]

use siphasher::sip::SipHasher24;

unsafe extern "C" {
    fn spv_global_id(axis: u32) -> usize;
    fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: the call assumes nothing.
    unsafe { abort() }
}

/// # Safety
/// `hashes` has an element, and `records` has `length` bytes, for each work item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hash(hashes: *mut u64, records: *const u8, length: u32) {
    unsafe {
        let id = spv_global_id(0);
        let length = length as usize;
        let record = core::slice::from_raw_parts(records.add(id * length), length);
        *hashes.add(id) = SipHasher24::new().hash(record);
    }
}

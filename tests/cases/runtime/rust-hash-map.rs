// A `HashMap` has fixed keys, and a `Mutex` needs no `futex`.
// BUILD: rustc -O --crate-type staticlib -C lto --emit llvm-bc,link=library.a
// FLAGS: --entry test
// TARGETS: opencl
// EXPECT: 4 7
use std::collections::HashMap;
use std::sync::Mutex;

static TOTAL: Mutex<u32> = Mutex::new(3);

#[no_mangle]
pub extern "C" fn test(out: &mut [u32; 64], input: &[u32; 64]) {
    let map = HashMap::from([(input[0], input[1]), (input[2], input[3])]);
    out[0] = map[&3];
    let mut total = TOTAL.lock().unwrap();
    *total += out[0];
    out[1] = *total;
}

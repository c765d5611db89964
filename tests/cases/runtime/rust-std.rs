// With `std` in the IR, a panic would print a backtrace. It is only a panic, and `std`'s allocator is the heap.
// Only a build that links brings `std` into the IR. The other leaves the default allocator undefined.
// BUILD: rustc -O --crate-type staticlib -C lto --emit llvm-bc,link=library.a
// BUILD: rustc -O --crate-type staticlib -C lto --emit llvm-bc
// FLAGS: --entry test
// EXPECT: 64 2 0
// PANICS: rust-std.rs:16
#[no_mangle]
pub extern "C" fn test(out: &mut [u32; 64], input: &[u32; 64]) {
    let mut queue = std::collections::VecDeque::new();
    for &word in input {
        queue.push_front(word);
    }
    out[0] = queue[0];
    out[1] = queue[input[61] as usize];
    out[2] = queue[input[63] as usize];
}

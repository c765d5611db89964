// A host's offset may misalign an integer of C for a CPU, and not a float, which is therefore one access.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test --abi buffer-views
// RUN: test
// ARG: buffer f32 1.5 0 u32 0x05040302 0x09080706
// EXPECT: f32 1.5 3 u32 0x05040302 0x09080706
// ARG: @0+4
// ARG: @0+9
// ARG: buffer 0
// EXPECT: 0x06050403
// AFTER: storage float = load<4>
// AFTER: storage i32 = load<1>
void test(const float *x, float *twice, const unsigned *odd, unsigned *word) {
    *twice = *x + *x;
    *word = *odd;
}

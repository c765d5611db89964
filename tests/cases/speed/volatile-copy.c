// A copy between volatile places waits for nobody, so the loop around it gets no barrier.
// TARGETS: vulkan
// FLAGS: --entry test
// EXPECT: 1 2 3 4 0
// ASM-NOT: OpControlBarrier
void test(unsigned *out, const unsigned *in) {
    unsigned i = 0;
    do ((volatile unsigned *)out)[i] = ((const volatile unsigned *)in)[i];
    while (out[in[0] * i++] < 4);
}

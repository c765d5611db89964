// On a device with no 64-bit integers and four buffers. The third argument leaves no binding for older frames, so all stay private.
// TARGETS: vulkan
// FLAGS: --entry test --profile android
// FLAGS: --entry test --profile android --with maxPerStageDescriptorStorageBuffers=5
// FLAGS: --entry test --private-frames
// RUN: test
// ARG: buffer 0 0
// EXPECT: u64 0x1f400000000
// ARG: buffer 500
// ARG: buffer u64 0x100000000
static unsigned long sum(unsigned n, unsigned long step) { return n == 0 ? 0 : (sum(n - 1, step) ^ 1) + step - 1; }

void test(unsigned long *out, const unsigned *count, const unsigned long *step) { *out = sum(*count, *step); }

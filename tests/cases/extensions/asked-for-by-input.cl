// TARGETS: opencl
// ASM: OpExtension "SPV_KHR_shader_clock"
// ASM: OpReadClockKHR
ulong __attribute__((overloadable)) clock_read_device(void);
kernel void test(global ulong *out) { *out = clock_read_device(); }

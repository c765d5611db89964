// TARGETS: opencl
// FLAGS: --without SPV_KHR_shader_clock
// REFUSED: needs the extension SPV_KHR_shader_clock
ulong __attribute__((overloadable)) clock_read_device(void);
kernel void test(global ulong *out) { *out = clock_read_device(); }

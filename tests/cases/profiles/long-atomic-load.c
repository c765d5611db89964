// Nothing can tear this load, so it needs no lock.
// TARGETS: vulkan webgpu
// FLAGS[vulkan]: --entry test --profile android
// FLAGS[webgpu]: --entry test
// ASM-NOT: OpLoopMerge
// EXPECT: 3 4
void test(unsigned long *out, unsigned long *in) { *out = __atomic_load_n(&in[1], __ATOMIC_RELAXED); }

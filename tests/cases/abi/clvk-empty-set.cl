// TARGETS: vulkan
// FLAGS: --profile clvk
// REFUSED: clvk cannot bind variables or printf for a kernel with no arguments
kernel void test(global int *out) { printf("%d\n", *out); }
kernel void idle() {}

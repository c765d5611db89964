// TARGETS: vulkan
// FLAGS: --host plain
// REFUSED: this compares two buffer arguments
// REFUSED: restrict
kernel void test(global uint *out, global const uint *in) { *out = out < in; }

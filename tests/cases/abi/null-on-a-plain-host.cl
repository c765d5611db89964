// TARGETS: vulkan
// FLAGS: --host plain
// FLAGS: --host clvk
// REFUSED: this tests a buffer argument for null
kernel void test(global uint *out, global const uint *maybe) { *out = maybe ? *maybe : 5; }

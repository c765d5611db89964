// Some desktop GPUs round `Fma` twice, which would give 0 here.
// TARGETS: vulkan
// FLAGS: --profile desktop
// ASM: "elementary.fma.f32"
// ARG: buffer f32 4097 -16785408
// EXPECT: f32 1
kernel void test(global float *x) { x[0] = fma(x[0], x[0], x[1]); }

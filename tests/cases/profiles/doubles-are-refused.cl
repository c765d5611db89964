// TARGETS: vulkan
// FLAGS: --profile moltenvk
// REFUSED: Float64 capability, which the device lacks
// REFUSED: --with shaderFloat64
kernel void test(global double *x) { x[0] *= 3; }

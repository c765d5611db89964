// TARGETS: webgpu
// REFUSED: Float64 capability, which the device lacks
kernel void test(global double *x) { x[0] *= 3; }

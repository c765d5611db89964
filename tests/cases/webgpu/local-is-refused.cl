// TARGETS: webgpu
// REFUSED: --local-bytes
kernel void test(global int *x, local int *shared) { x[0] = shared[0]; }

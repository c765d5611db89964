// wgpu has doubles as a feature of its own.
// TARGETS: webgpu
// FLAGS: --with shaderFloat64
// ARG: buffer f64 0.5 0
// EXPECT: 1.5 0x7ff0000000000000
kernel void test(global double *x) {
  x[0] *= 3;
  x[1] = x[0] > 1 ? (double)INFINITY : x[0];
}

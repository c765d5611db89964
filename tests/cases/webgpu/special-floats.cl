// WGSL has no infinity or NaN among its constants, and no unordered comparison.
// TARGETS: webgpu
// ARG: buffer u32 1 0*6
// EXPECT: 1 1 1 0 1 0 1
// ARG: buffer f32 0x7fc00000 2 0 0 0
// EXPECT: _ 2 2 0xff800000 0x7f800000
constant float table[] = {1, -INFINITY, 3};
kernel void test(global uint *n, global float *x) {
  n[1] = x[0] != x[1];
  n[2] = !(x[0] < x[1]);
  n[3] = islessgreater(x[0], x[1]);
  n[4] = isunordered(x[0], x[1]);
  n[5] = isinf(x[0]);
  n[6] = x[1] < INFINITY;
  x[2] = fmin(x[0], x[1]);
  x[3] = table[n[0]];
  x[4] = n[0] ? INFINITY : x[1];
}

// TARGETS: webgpu
// ARG: buffer i32 1 5 9 3 0*8
// EXPECT: 1 5 9 3 0 -1 0 -1 -1 0 -1 0
kernel void test(volatile global int4 *x) {
  int4 numbers = x[0];
  x[1] = numbers > 2 && numbers < 7;
  x[2] = numbers < 2 || numbers > 7;
}

// naga goes by an operand's type, and would take each of these as unsigned.
// TARGETS: webgpu
// ARG: buffer i32 -7 2 0*9
// EXPECT: -7 2 -3 -1 -2 -7 7 -10 -1 2 -7
// ARG: buffer f32 -10.5 0
// EXPECT: -10.5 -7
// ASM-NOT: NonSemantic
// ASM-NOT: SignedZeroInfNanPreserve
kernel void test(global int *n, global float *x) {
  n[2] = n[0] / n[1];
  n[3] = n[0] % n[1];
  n[4] = n[0] >> n[1];
  n[5] = min(n[0], n[1]);
  n[6] = abs(n[0]);
  n[7] = x[0];
  n[8] = mul_hi(n[0], n[1]);
  x[1] = n[0];
  atomic_max(&n[9], n[0]);
  atomic_max(&n[9], n[1]);
  atomic_min(&n[10], n[0]);
}

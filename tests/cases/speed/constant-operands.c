// A short constant divisor and a small constant exponent need neither the general division nor the general power.
// TARGETS: vulkan
// FLAGS: --entry test
// ARG: buffer f32 1 -0 0x00000007 2.5 -1.5 0.25 -4 0.5 -0 -2
// EXPECT: 0x3eaaaaab 0 0x00000002 f32 0.009803922 -3.375 1 -1024 ulp=12 0.21763764 ulp=0 inf nan
// ASM: divide_by_short
// ASM-NOT: "elementary.divide.f32"
// ASM-NOT: "elementary.pow.f32"
// ASM-NOT: "elementary.pown.f32"
void test(float *x) {
  x[0] /= 3;
  x[1] /= -10;
  x[2] /= 3;
  x[3] /= 255;
  x[4] = __builtin_powif(x[4], 3);
  x[5] = __builtin_powif(x[5], 0);
  x[6] = __builtin_elementwise_pow(x[6], 5.0f);
  x[7] = __builtin_elementwise_pow(x[7], 2.2f);
  x[8] = __builtin_elementwise_pow(x[8], -0.3f);
  x[9] = __builtin_elementwise_pow(x[9], 2.4f);
}

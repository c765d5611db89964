// Each operation rounds to a half: 2048 + 1 is 2048.
// TARGETS: vulkan
// FLAGS: --profile android
// FLAGS: --profile android --without shaderInt16
// FLAGS: --without shaderInt16,storageBuffer16BitAccess,storagePushConstant16
// ARG: buffer f16 2048 9 0 0 0 0
// EXPECT: 2048 9 2048 -3 18 1
// ARG: value f16 1
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global half *x, half one) {
  x[2] = x[0] + one + one;
  x[3] = -sqrt(x[1]);
  x[4] = (half)(2 * (int)x[1]);
  x[5] = x[0] > x[1] ? one : x[1];
}

// Scalars and halves take the library's lengths too, and no square overflows or underflows.
// TARGETS: vulkan
// ARG: buffer f32 -7e30 3e-30 -0 3e30 4e30 0 inf -2
// EXPECT: f32 7e30 1 -0 ulp=4 5e30 0.8 ulp=0 -0 inf
// ARG: buffer f16 300 400 1
// EXPECT: f16 500 ulp=2 0.8413 0.5405
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global float *x, global half *h) {
  float3 large = vload3(1, x);
  float2 infinite = vload2(3, x);
  x[0] = length(x[0]);
  x[1] = normalize(x[1]);
  x[2] = normalize(x[2]);
  x[3] = length(large);
  x[4] = normalize(large).y;
  x[5] = normalize(infinite).y;
  x[6] = length(infinite);
  h[0] = length(vload2(0, h));
  h[1] = sin(h[2]);
  h[2] = cos(h[2]);
}

// libdevice's sine reduces a large argument with doubles. The expected values are the host's, in double precision.
// TARGETS: vulkan
// FLAGS: --without shaderFloat64
// FLAGS: --profile moltenvk
// RUN: test global=4 local=4
// ARG: buffer f32 0*20
// EXPECT: f32 ulp=2 0.479425539 -0.349993502 -0.837547768 0.98916446
// EXPECT: f32 ulp=2 0.877582562 0.936752128 -0.546364106 0.146811686
// EXPECT: f32 ulp=4 0.54630249 -0.373624454 1.53294801 6.73764117
// EXPECT: f32 ulp=0 -0.283333331 99999.6641 -3.0000001e+19 9.99999993e+36
// EXPECT: f32 0 1 2 3
// ARG: buffer f32 0.5 1e6 -3e20 1e38
// ASM-NOT: Float64
extern "C" __global__ void test(float *out, const float *in) {
  float x = in[threadIdx.x];
  out += threadIdx.x;
  out[0] = sinf(x), out[4] = cosf(x), out[8] = tanf(x);
  out[12] = x * 0.1 - 1.0 / 3;
  out[16] = llrintf(threadIdx.x + 0.25f);
}

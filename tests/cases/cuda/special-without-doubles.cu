// The expected values are the host's, in double precision.
// TARGETS: vulkan webgpu
// BUILD: clang-22 -O2 -nocudalib -Xclang -target-feature -Xclang +ptx80
// BUILD: clang-22 -O2
// FLAGS: --without shaderFloat64 --workgroup-size 1
// ARG: buffer f32 0*6
// EXPECT: f32 ulp=4 0.476936276 13 -0.674489750 0.615690344 0.938469807 0.5
// ARG: buffer f32 0.5 3
// ASM-NOT: Float64
extern "C" __global__ void test(float *out, const float *in) {
  out[0] = erfinvf(in[0]);
  out[1] = norm3df(in[1], 4, 12);
  out[2] = normcdfinvf(in[0] / 2);
  out[3] = erfcxf(in[0]);
  out[4] = j0f(in[0]);
  out[5] = __frsqrt_rn(in[1] + 1);
}

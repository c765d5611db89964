// WebGPU lets a driver fuse, reassociate and fold, and these results are then 1, 1, 0 and that of `tgammaf(8.5)`.
// TARGETS: webgpu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -ffp-contract=off
// FLAGS: --entry test --workgroup-size 1
// ARG: buffer f32 0*4
// EXPECT: f32 0 0 nan ulp=16 1871.25604
// ARG: buffer f32 1e10 1 4097 16785408 inf 7.5000005
float tgammaf(float);

void test(float *out, const float *in) {
  out[0] = (in[0] + in[1]) - in[0];
  out[1] = in[2] * in[2] - in[3];
  out[2] = in[4] * 0;
  out[3] = tgammaf(in[5]);
}

// On a device that cannot be asked to keep infinities, a constant zero must not fold inside the function that it is passed to.
// TARGETS: vulkan webgpu
// FLAGS[vulkan]: --entry test --profile android
// FLAGS[webgpu]: --entry test
// RUN: test
// ARG: buffer 0*3
// EXPECT: 1 0x7f800000 16777216
// ARG: buffer f32 inf 1e30 u32 16777217
void test(unsigned *out, const float *in) {
    float product = __builtin_fmaf(0, in[0], 5);
    out[0] = product != product;
    ((float *)out)[1] = __builtin_fmaf(in[1], in[1], 0);
    out[2] = (float)((const int *)in)[2];
}

// A driver must not drop the rounding of a conversion that the next one undoes.
// TARGETS: opencl vulkan
// FLAGS: --entry test
// RUN: test
// ARG: buffer 0*4
// EXPECT: 16777216 0 f64 0.100000001490116119384765625
// ARG: buffer 16777217 f32 -0.5 f64 0.1
struct numbers { int whole; float single; double wide; };

void test(struct numbers *out, const struct numbers *in) {
    out->whole = (float)in->whole;
    out->single = (int)in->single;
    out->wide = (float)in->wide;
}

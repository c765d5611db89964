// Each result is given in thousandths.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 1250 2214 0 500 1000 0 255 397 0 223 2214 0 12 92 2 1052 860 1 1129 801 0 260 946 1
#include <complex.h>

static unsigned *put(unsigned *out, float complex z) {
    out[0] = __builtin_fabsf(__real__ z) * 1000 + 0.5f, out[1] = __builtin_fabsf(__imag__ z) * 1000 + 0.5f;
    out[2] = (__real__ z < 0) + 2 * (__imag__ z < 0);
    return out + 3;
}

void test(unsigned *out, const unsigned *in) {
    float complex z = __builtin_complex(-0.75f * in[0], 0.5f * in[1]);
    out = put(out, __builtin_complex(cabsf(z), cargf(z)));
    out = put(out, csqrtf(z));
    out = put(out, cexpf(z));
    out = put(out, clogf(z));
    out = put(out, cpowf(z, z));
    out = put(out, csinf(z));
    out = put(out, ccosf(z));
    out = put(out, ctanf(z));
}

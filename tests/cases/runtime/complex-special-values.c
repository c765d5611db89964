// The values of Annex G, and results that are finite though a step on the way would overflow.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// ARG: buffer f32 0*16
// EXPECT: f32 inf inf 0 inf 0 0 inf 0 inf 0 1 0
// EXPECT: f32 ulp=4 88.9434219 0.785398163 2.24480641e38 4.48961282e28
// ARG: buffer f32 0 1 inf nan 3e38 89
#include <complex.h>

void test(float complex *out, const float *in) {
    float zero = in[0], one = in[1], infinity = in[2], nan = in[3], large = in[4];
    out[0] = csqrtf(__builtin_complex(nan, infinity));
    out[1] = csqrtf(__builtin_complex(-infinity, one));
    out[2] = cexpf(__builtin_complex(-infinity, infinity));
    out[3] = csinhf(__builtin_complex(infinity, zero));
    out[4] = ccoshf(__builtin_complex(infinity, zero));
    out[5] = ctanhf(__builtin_complex(infinity, infinity));
    out[6] = clogf(__builtin_complex(large, large));
    out[7] = csinhf(__builtin_complex(in[5], 2e-10f));
}

// (1 + 2i)(3 + 4i) and its inverse, a divisor whose square overflows, and the infinities and zeros of Annex G.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target aarch64-linux-gnu
// BUILD: clang-22 -O1 -target x86_64-pc-windows-gnu
// FLAGS: --entry test
// EXPECT: f32 -5 10 1 2 0.5 0 1 1 0 0 1 2
#define COMPLEX(x, y) __builtin_complex((x), (y))

void test(float *out, unsigned *in) {
  float one = in[0], two = in[1], zero = one - 1, infinity = __builtin_inff() * one, nan = __builtin_nanf("") * one;
  _Complex float w = COMPLEX(one + two, two + two), *pairs = (_Complex float *)out;
  pairs[0] = COMPLEX(one, two) * w;
  pairs[1] = pairs[0] / w;
  pairs[2] = COMPLEX(0x1p100f * one, 0x1p100f * one) / COMPLEX(0x1p100f * two, 0x1p100f * two);
  out[6] = __builtin_isinf(__real__(COMPLEX(infinity, nan) * w)) != 0;
  out[7] = __builtin_isinf(__imag__(w / COMPLEX(zero, zero))) != 0;
  _Complex float small = w / COMPLEX(infinity, infinity);
  out[8] = __real__ small, out[9] = __builtin_fabsf(__imag__ small);
  _Complex double wide = COMPLEX((double)out[0], (double)out[1]) / COMPLEX((double)(one + two), (double)(two + two));
  out[10] = __real__ wide, out[11] = __imag__ wide;
}

// `tests/tests/cuda.rs` compares these with the host.
#include <cuda_fp16.h>

#define EACH_ROUNDING(name, ...) name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__)

extern "C" __global__ void rounded(float *out, const float *in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2];
  float results[] = {EACH_ROUNDING(__fadd, x, y), EACH_ROUNDING(__fmul, x, y), EACH_ROUNDING(__fdiv, x, y),
                     EACH_ROUNDING(__fsqrt, fabsf(x)), EACH_ROUNDING(__fmaf, x, y, z)};
  for (int k = 0; k < 20; k++) out[20 * i + k] = results[k];
}

extern "C" __global__ void halves(unsigned *out) {
  unsigned bits = blockIdx.x * blockDim.x + threadIdx.x;
  float wide = __half2float(__ushort_as_half(bits));
  out[2 * bits] = __float_as_uint(wide);
  out[2 * bits + 1] = __half_as_ushort(__float2half(wide * 1.5f));
}

// `f` is the suffix of a function's name. A constant is added to those that have zeros, where only the absolute error is small.
#define FUNCTIONS(type, f)                                                                                             \
  type x = in[threadIdx.x];                                                                                            \
  type results[] = {                                                                                                   \
      exp##f(x), log##f(x), sin##f(x), tanh##f(x), pow##f(x, 1.5), rsqrt##f(x), erf##f(x), lgamma##f(x + 3),           \
      rcbrt##f(x), rhypot##f(x, 2), norm3d##f(x, 2, 3), erfinv##f(x / 64), erfcinv##f(x / 1024), erfcx##f(x / 2),      \
      normcdf##f(-x / 16), normcdfinv##f(x / 128), j0##f(x) + 2, y1##f(x) - 2, jn##f(5, x) + 2, cyl_bessel_i0##f(x)};  \
  for (int k = 0; k < 20; k++) out[20 * threadIdx.x + k] = results[k];

extern "C" __global__ void singles(double *out, const double *in) { FUNCTIONS(float, f) }
extern "C" __global__ void doubles(double *out, const double *in) { FUNCTIONS(double, ) }

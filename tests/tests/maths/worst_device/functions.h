// Each row has a name, the bound in ULP, a call, the host's result, and perhaps a maker of hard cases.
#pragma once

#include "operands.h"

#define REAL_PI ((Real)3.14159265358979323846264338327950288L)

static Real host_sinpi(Real x) {
    Real nearest = HOST(rint)(x);
    if (x - nearest == 0) return HOST(copysign)(0, x);
    return HOST(sin)(REAL_PI * (x - nearest)) * (HOST(fmod)(nearest, 2) == 0 ? 1 : -1);
}

static Real host_cospi(Real x) {
    Real turn = fabs(HOST(remainder)(x, 2));
    return turn < (Real)0.25 ? HOST(cos)(REAL_PI * turn) : host_sinpi((Real)0.5 - turn);
}

static Real host_rootn(Real x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0)) return (Real)NAN;
    return HOST(copysign)(HOST(pow)(fabs(x), (Real)1 / n), n % 2 == 0 ? 1 : x);
}

static Real host_powr(Real x, Real y) { return __builtin_isnan(y * HOST(log)(x)) ? (Real)NAN : HOST(pow)(fabs(x), y); }

static Real host_length(Real x, Real y, Real z) { return HOST(hypot)(HOST(hypot)(x, y), z); }

static Real host_direction(Real x, Real y, Real z) {
    Real length = host_length(x, y, z);
    if (x != x || y != y || z != z) return (Real)NAN;
    if (!__builtin_isinf(length)) return length == 0 ? x : x / length;
    Real count = !!__builtin_isinf(x) + !!__builtin_isinf(y) + !!__builtin_isinf(z);
    return HOST(copysign)(__builtin_isinf(x) ? 1 / HOST(sqrt)(count) : 0, x);
}

// What the compiler takes for a short divisor, and for a fractional exponent.
static T shortened(T y) {
    Bits fraction = to_bits(y) % HIDDEN_BIT & -(HIDDEN_BIT >> (SHORT_BITS - 1));
    return from_bits(to_bits(power_of_two((int)(hash(to_bits(y)) % 40) - 20)) | fraction);
}
static T fractional(T y) { return (T)((int)hash(to_bits(y)) >> 8 | 1) / (1 << 23); }

// Programs count on `pow(10, 2)` being 100. These powers have at most 23 bits.
static T whole_base(T x) { return 2 + hash(to_bits(x)) % 200; }
static T whole_exponent(T x) { return hash(~to_bits(x)) % (int)(1 + 23 / __builtin_log2((double)whole_base(x))); }

// `a`, `b`, `c` and `n` are the operands. On the host's side `A`, `B` and `C` are the same as `Real`s.
#define FUNCTIONS(ROW)                                                                                                 \
    ROW(divide, 0, divide_of(a, b), a / b, near_tied_quotient)                                                         \
    ROW(reciprocal, 0, divide_of(1, a), 1 / a)                                                                         \
    ROW(third, 0, divide_by_short_of(a, 3, (T)1 / 3), a / 3)                                                           \
    ROW(divide_by_short, 0, divide_by_short_of(a, shortened(b), 1 / shortened(b)), a / shortened(b))                   \
    ROW(sqrt, 0, sqrt_of(a), sqrt(a))                                                                                  \
    ROW(tied_sqrt, 0, sqrt_of(a), sqrt(a), near_tied_root)                                                             \
    ROW(fmod, 0, fmod_of(a, b), HOST(fmod)(A, B), near_multiple)                                                       \
    ROW(exp, 3, exp_of(a), HOST(exp)(A), FOR_DOUBLES(across_exponents))                                                \
    ROW(exp2, 3, exp2_of(a), HOST(exp2)(A), FOR_DOUBLES(across_exponents))                                             \
    ROW(exp10, 3, exp10_of(a), HOST(pow)(10, A), FOR_DOUBLES(across_exponents))                                        \
    ROW(expm1, 3, expm1_of(a), HOST(expm1)(A))                                                                         \
    ROW(log, 3, log_of(a), HOST(log)(A))                                                                               \
    ROW(log2, 3, log2_of(a), HOST(log2)(A))                                                                            \
    ROW(log10, 3, log10_of(a), HOST(log10)(A))                                                                         \
    ROW(log1p, 2, log1p_of(a), HOST(log1p)(A))                                                                         \
    ROW(pow, 16, pow_of(a, b), HOST(pow)(A, B), finite_power)                                                          \
    ROW(whole_power, 0, pow_of(whole_base(a), whole_exponent(a)), HOST(pow)(whole_base(a), whole_exponent(a)))         \
    ROW(powr, 16, powr_of(a, b), host_powr(A, B), finite_power)                                                        \
    ROW(pown, 16, pown_of(a, n), HOST(pow)(A, n), finite_power)                                                        \
    ROW(rootn, 16, rootn_of(a, n), host_rootn(A, n))                                                                   \
    ROW(cbrt, 2, cbrt_of(a), HOST(cbrt)(A))                                                                            \
    ROW(sin, 4, sincos_of(a).x, HOST(sin)(A), FOR_DOUBLES(near_quadrant))                                              \
    ROW(cos, 4, sincos_of(a).y, HOST(cos)(A), FOR_DOUBLES(near_quadrant))                                              \
    ROW(tan, 5, tan_of(a), HOST(tan)(A), FOR_DOUBLES(near_quadrant))                                                   \
    ROW(sinpi, 4, sinpi_of(a), host_sinpi(A))                                                                          \
    ROW(cospi, 4, cospi_of(a), host_cospi(A))                                                                          \
    ROW(tanpi, 6, tanpi_of(a), host_sinpi(A) / host_cospi(A))                                                          \
    ROW(asin, 4, asin_of(a), HOST(asin)(A))                                                                            \
    ROW(acos, 4, acos_of(a), HOST(acos)(A))                                                                            \
    ROW(atan, 5, atan_of(a), HOST(atan)(A))                                                                            \
    ROW(atan2, 6, atan2_of(a, b), HOST(atan2)(A, B), nearby_sizes)                                                     \
    ROW(asinpi, 5, asinpi_of(a), HOST(asin)(A) / REAL_PI)                                                              \
    ROW(acospi, 5, acospi_of(a), HOST(acos)(A) / REAL_PI)                                                              \
    ROW(atanpi, 5, atanpi_of(a), HOST(atan)(A) / REAL_PI)                                                              \
    ROW(atan2pi, 6, atan2pi_of(a, b), HOST(atan2)(A, B) / REAL_PI, nearby_sizes)                                       \
    ROW(sinh, 4, sinh_of(a), HOST(sinh)(A), FOR_DOUBLES(across_exponents))                                             \
    ROW(cosh, 4, cosh_of(a), HOST(cosh)(A), FOR_DOUBLES(across_exponents))                                             \
    ROW(tanh, 5, tanh_of(a), HOST(tanh)(A))                                                                            \
    ROW(asinh, 4, asinh_of(a), HOST(asinh)(A))                                                                         \
    ROW(acosh, 4, acosh_of(a), HOST(acosh)(A))                                                                         \
    ROW(atanh, 5, atanh_of(a), HOST(atanh)(A))                                                                         \
    ROW(erf, 16, erf_of(a), HOST(erf)(A))                                                                              \
    ROW(erfc, 16, erfc_of(a), HOST(erfc)(A))                                                                           \
    ROW(tgamma, 16, tgamma_of(a), HOST(tgamma)(A))                                                                     \
    ROW(lgamma, 16, lgamma_of(fabs(a)), HOST(lgamma)(fabs(A)))                                                         \
    ROW(hypot, 4, hypot_of(a, b), HOST(hypot)(A, B), nearby_sizes)                                                     \
    ROW(length, 4, length3_of((Vector){a, b, c}), host_length(A, B, C), nearby_sizes)                                  \
    ROW(normalize, 4, normalize3_of((Vector){a, b, c}).x, host_direction(A, B, C), nearby_sizes)                       \
    OF_THIS_WIDTH(ROW)                                                                                                 \
    UNFUSED(ROW)

// A hard case takes the place of a float of the sweep, which would then miss it.
#define FOR_DOUBLES(harden) BY_WIDTH(NULL, harden)

#if FLOAT_BITS == 32
#define OF_THIS_WIDTH(ROW) ROW(pow_fraction, 12, pow_fraction_of(a, fractional(b)), HOST(pow)(A, (Real)fractional(b)))
#else
#define OF_THIS_WIDTH(ROW) ROW(rsqrt, 2, rsqrt_of(a), 1 / HOST(sqrt)(A))
#endif

#if FUSED
#define UNFUSED(ROW)
#else
#define UNFUSED(ROW) ROW(fma, 0, fma_of(a, b, c), fma(a, b, c), near_tied_sum)
#endif

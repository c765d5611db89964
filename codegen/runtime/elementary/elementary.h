// OpenCL's maths functions, for Vulkan. `codegen/lower/src/vulkan/maths/elementary.rs` calls them.
//
// They rely only on what Vulkan promises. A sum or a product is rounded to the nearest, but a subnormal number may be
// flushed at any step. No function reads a table, which a driver would copy to each invocation's scratch memory.
//
// Each file is compiled for `float` and for `double`, and for each with `FUSED` as 0 and as 1.
#pragma once

#include "../soft_float/soft_float.h"
#include "constants.h"

#if FUSED
#define SYMBOL(name) "elementary." name WIDTH_SUFFIX ".fused"
#else
#define SYMBOL(name) "elementary." name WIDTH_SUFFIX
#endif

#define FUNCTION(result, name, ...) DEFINE(SYMBOL(#name), result, name##_of, __VA_ARGS__)
#define DECLARE(result, name, ...) result name##_of(__VA_ARGS__) __asm__(SYMBOL(#name))

// Conditions are joined by `&` and `|`, since `&&` and `||` would each add a branch.
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#define RARELY(condition) __builtin_expect(condition, false)
#define UNROLLED _Pragma("unroll")

#define HALF ((T)0.5)
#define PI ((T)3.14159265358979323846)
#define LN_2 ((T)0.69314718055994530942)
#define LOG2_E ((T)1.44269504088896340736)
#define LEAST_NORMAL BY_WIDTH(0x1p-126f, 0x1p-1022)
// The gap between 1 and the next number.
#define EPSILON (1 / (T)HIDDEN_BIT)
// Adding this rounds a small number to an integer, which is then in the low bits of the sum.
#define ROUNDER ((T)1.5 * HIDDEN_BIT)

// The device's own instructions, by OpenCL C's names. Each has the error that Vulkan allows, in ULP.
#define OPENCL __attribute__((overloadable, const))
// 2.5, for magnitudes from 2^-126 to 2^126.
OPENCL float native_recip(float);
// 2.
OPENCL float native_rsqrt(float);
// 3 + 2 |x|.
OPENCL float native_exp2(float);
// 3, or 2^-21 absolutely from 1/2 to 2.
OPENCL float native_log2(float);
OPENCL T mad(T, T, T);
OPENCL Bits mul_hi(Bits, Bits);

// Unless `FUSED`, it may round once or twice.
INLINE T multiply_add(T x, T y, T z) { return FUSED ? fma(x, y, z) : mad(x, y, z); }

INLINE T horner(T x, int count, const T *coefficients) {
    T sum = coefficients[count - 1];
    UNROLLED for (int i = count - 2; i >= 0; i--) sum = multiply_add(sum, x, coefficients[i]);
    return sum;
}
#define POLYNOMIAL(x, ...) horner(x, sizeof((T[]){__VA_ARGS__}) / sizeof(T), (const T[]){__VA_ARGS__})
// x + x^3 P(x^2)
#define ODD_POLYNOMIAL(x, ...) multiply_add((x) * ((x) * (x)), POLYNOMIAL((x) * (x), __VA_ARGS__), x)

INLINE Bits magnitude_of(T x) { return to_bits(x) & ~SIGN_BIT; }
// A comparison of floats may take a subnormal number for zero.
INLINE bool is_zero(T x) { return to_bits(x) << 1 == 0; }
INLINE bool is_nan(T x) { return magnitude_of(x) > INFINITY_BITS; }
INLINE bool has_exponent(T x) { return magnitude_of(x) - 1 < INFINITY_BITS - 1; }
INLINE T negated_if(bool condition, T x) { return from_bits(to_bits(x) ^ (condition ? SIGN_BIT : 0)); }
INLINE T power_of_two(int exponent) { return from_bits((Bits)(exponent + BIAS) << FRACTION_BITS); }

// These keep a NaN.
INLINE T at_most(T x, T limit) { return x > limit ? limit : x; }
INLINE T at_least(T x, T limit) { return x < limit ? limit : x; }

// Rounds to half of the precision. The rest then fits in the other half, so products of such parts are exact.
INLINE T upper_half(T x) {
    Bits unit = (Bits)1 << (FRACTION_BITS / 2 + 1);
    return from_bits((to_bits(x) + unit / 2) & -unit);
}

// `z - x * y` with one rounding, where all but the last few bits cancel. This is Dekker's product.
INLINE T residual(T z, T x, T y) {
    if (FUSED) return fma(-x, y, z);
    T x_high = upper_half(x);
    T y_high = upper_half(y);
    T rest = mad(-x_high, y - y_high, mad(-x_high, y_high, z));
    return mad(x_high - x, y - y_high, mad(x_high - x, y_high, rest));
}

// A subnormal magnitude times 2^(BIAS - 1), which is normal. No step sees a subnormal number.
INLINE Bits raised(Bits subnormal) { return to_bits(from_bits(subnormal | to_bits(1)) - 1); }

// A number with twice the precision, as an unevaluated sum.
typedef struct {
    T high, low;
} Pair;

INLINE Pair exact_product(T x, T y) { return (Pair){x * y, -residual(x * y, x, y)}; }

// The first term is the larger in magnitude, or is zero.
INLINE Pair exact_sum(T larger, T smaller) { return (Pair){larger + smaller, smaller - (larger + smaller - larger)}; }

// The rest are approximations for operands whose magnitudes are from 2^-126 to 2^126, even as doubles.

INLINE T refined_reciprocal(T x, T estimate) { return multiply_add(multiply_add(-x, estimate, 1), estimate, estimate); }

INLINE T refined_inverse_root(T x, T estimate) {
    return multiply_add(multiply_add(-x * estimate, estimate, 1), HALF * estimate, estimate);
}

// To 21 bits for a float, and 42 for a double. Vulkan's doubles need be no better than its floats, so both start there.
INLINE T rough_reciprocal(T x) {
    T estimate = (T)native_recip((float)x);
    return BY_WIDTH(estimate, refined_reciprocal(x, estimate));
}

INLINE T rough_inverse_root(T x) {
    T estimate = (T)native_rsqrt((float)x);
    return BY_WIDTH(estimate, refined_inverse_root(x, estimate));
}

// To about one ULP.
INLINE T reciprocal(T x) { return refined_reciprocal(x, rough_reciprocal(x)); }
INLINE T inverse_root(T x) { return refined_inverse_root(x, rough_inverse_root(x)); }

// To 2.5 ULP.
INLINE T loose_reciprocal(T x) { return BY_WIDTH(rough_reciprocal(x), reciprocal(x)); }

// To about one ULP, unless `x` is so small that its remainder is flushed.
INLINE T quotient(T x, T y) {
    T inverse = rough_reciprocal(y);
    return multiply_add(multiply_add(-x * inverse, y, x), inverse, x * inverse);
}

// To about one ULP. It takes zero too.
INLINE T root(T x) {
    T inverse = rough_inverse_root(max(x, (T)0x1p-126));
    return multiply_add(multiply_add(-x * inverse, x * inverse, x), HALF * inverse, x * inverse);
}

// The exponent of a number, or the nearest to it whose power of two has a normal reciprocal.
INLINE int moderate_exponent(T x) { return max(min((int)(magnitude_of(x) >> FRACTION_BITS), 2 * BIAS - 1), 1) - BIAS; }

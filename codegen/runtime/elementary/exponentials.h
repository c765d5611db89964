// exp(x) = 2^n exp(r), where n is the nearest integer to x / ln 2.
//
// `exp` is allowed 3 ULP, and the device's `exp2` may be off by more at any operand but 0. So that serves only the
// functions that have room for its error.
#pragma once

#include "elementary.h"

// Past these, exp(x) and even half of it overflow, or it underflows.
#define MOST_EXPONENT BY_WIDTH(90, 712)
#define LEAST_EXPONENT BY_WIDTH(-105, -747)

// An integer, and the same plus twice the bias in the low bits of `biased`.
typedef struct {
    T value;
    Bits biased;
} Whole;

INLINE Whole nearest_whole(T x, T factor) {
    T sum = multiply_add(x, factor, ROUNDER + 2 * BIAS);
    return (Whole){sum - (ROUNDER + 2 * BIAS), to_bits(sum)};
}

// x * 2^n. It takes two factors to reach both ends of the range.
INLINE T scaled(T x, Whole n) {
    Bits first = n.biased >> 1 << FRACTION_BITS;
    return x * from_bits(first) * from_bits((n.biased << FRACTION_BITS) - first);
}

INLINE T reduced_by(T x, Whole n) { return multiply_add(n.value, -LN_2_TAIL, multiply_add(n.value, -LN_2_HEAD, x)); }

INLINE T exp_near_zero(T r) { return POLYNOMIAL(r, 1, 1, EXP_SERIES); }

// exp(x) * 2^shift, for an operand that is already within the limits.
INLINE T exp_in_range(T x, int shift) {
    Whole n = nearest_whole(x, LOG2_E);
    return scaled(exp_near_zero(reduced_by(x, n)), (Whole){.biased = n.biased + shift});
}

// The same for an operand of twice the precision. It is within a half ULP before its last rounding.
INLINE T exp_of_pair(Pair x) {
    Whole n = nearest_whole(x.high, LOG2_E);
    T high = multiply_add(n.value, -LN_2_HEAD, x.high);
    T low = multiply_add(n.value, -LN_2_TAIL, x.low);
    T r = high + low;
    return scaled(1 + (high + multiply_add(r * r, POLYNOMIAL(r, EXP_SERIES), low)), n);
}

// exp(x * factor), for a product within 80 of 0. A float may be off by 3 ULP, and 5 more for each unit of the product.
INLINE T rough_exp(T x, T factor) {
    return BY_WIDTH((T)native_exp2((float)(x * (factor * LOG2_E))), exp_in_range(x * factor, 0));
}

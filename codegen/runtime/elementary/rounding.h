// What the correctly rounded operations share.
//
// A short path computes the result in floats, and proves it right. What fails the proof takes a cold path, which moves
// the operands near 1, settles near ties, and puts the exponent back with integers. So subnormal numbers are exact too.
#pragma once

#include "elementary.h"

// From here up, a number's last place is normal, and so are its parts.
#define LEAST_SPLIT (4 * LEAST_NORMAL / EPSILON)
// From here up, so is the error of a product.
#define LEAST_PRODUCT (LEAST_SPLIT / EPSILON)

// A magnitude as `fraction * 2^exponent`, with the fraction from 1 to 2.
typedef struct {
    T fraction;
    int exponent;
} Normal;

INLINE Normal normal_form(T x) {
    bool is_subnormal = magnitude_of(x) < HIDDEN_BIT;
    Bits bits = pick(is_subnormal, raised(magnitude_of(x)), magnitude_of(x));
    int bias = is_subnormal ? 2 * BIAS - 1 : BIAS;
    return (Normal){from_bits(bits % HIDDEN_BIT | to_bits(1)), (int)(bits >> FRACTION_BITS) - bias};
}

// Rounds `|x| * 2^exponent`, after moving `|x|` by some quarters of its last place. An odd count may be inexact.
INLINE Bits rescaled(T x, int quarters, int exponent) {
    int field = (int)(magnitude_of(x) >> FRACTION_BITS) + exponent;
    Bits significand = 4 * (to_bits(x) % HIDDEN_BIT | HIDDEN_BIT) + quarters;
    return pack(false, (Number){significand, field}, 2, FORMAT_OF_T, TO_NEAREST);
}

INLINE bool is_zero_or_above(T x, T least) { return 2 * to_bits(x) - 1 >= 2 * to_bits(least) - 1; }

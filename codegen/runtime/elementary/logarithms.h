// log(x) = n ln 2 + log(m), where m is within a factor of the root of 2 from 1.
//
// The device's `log2` has only an absolute bound there, so it serves only the functions that need no more.
#pragma once

#include "elementary.h"

// `mantissa * 2^exponent`. Where the logarithm is not finite, the exponent is that logarithm and the mantissa is any.
typedef struct {
    T mantissa, exponent;
} Factors;

INLINE Factors factors_of(T x) {
    Bits bits = to_bits(x);
    T offset = 0;
    if (RARELY(bits - HIDDEN_BIT >= INFINITY_BITS - HIDDEN_BIT)) {
        offset = is_zero(x) ? -INFINITY : bits < HIDDEN_BIT ? 1 - BIAS : bits == INFINITY_BITS ? INFINITY : NAN;
        bits = raised(bits % HIDDEN_BIT);
    }
    int exponent = (SignedBits)(bits - to_bits((T)0.70710678118654752440)) >> FRACTION_BITS;
    return (Factors){from_bits(bits - ((Bits)exponent << FRACTION_BITS)), exponent + offset};
}

// log(1 + f) - f, where 1 + f is a mantissa.
INLINE T log_beyond_linear(T f) {
#if FLOAT_BITS == 32
    return f * f * POLYNOMIAL(f, LOG_SERIES);
#else
    // The logarithm is 2 atanh(s), whose series is far shorter, and 2s is f - sf.
    T s = f * reciprocal(2 + f);
    return s * multiply_add(s * s, POLYNOMIAL(s * s, 2.0 / 3, ATANH_SERIES), -f);
#endif
}

DECLARE(T, log, T x);
DECLARE(T, log1p, T x);

// The functions whose results are exact. They work on bits where a subnormal number may matter.

#include "elementary.h"

INLINE Number number_of(T x) { return normalised(unpack(to_bits(x))); }
INLINE T nearest(Number x, Bits sign) { return from_bits(pack(false, x, 0, FORMAT_OF_T, TO_NEAREST) | sign); }

FUNCTION(T, ldexp, T x, int power) {
    if (!has_exponent(x)) return x;
    Number number = number_of(x);
    number.exponent += max(min(power, 2 * TOP_EXPONENT), -2 * TOP_EXPONENT);
    return nearest(number, to_bits(x) & SIGN_BIT);
}

FUNCTION(int, ilogb, T x) {
    return has_exponent(x) ? number_of(x).exponent - BIAS : magnitude_of(x) == 0 ? -__INT_MAX__ - 1 : __INT_MAX__;
}

FUNCTION(T, logb, T x) { return has_exponent(x) ? ilogb_of(x) : magnitude_of(x) == 0 ? -INFINITY : fabs(x); }

FUNCTION(T, frexp, T x, int *power) {
    *power = has_exponent(x) ? ilogb_of(x) + 1 : 0;
    return ldexp_of(x, -*power);
}

// Long division, one bit at a time. `low_bits` gets those of the quotient's magnitude.
INLINE T long_division(T x, T y, bool rounds_to_nearest, u32 *low_bits) {
    *low_bits = 0;
    if (magnitude_of(x) >= INFINITY_BITS || magnitude_of(y) - 1 >= INFINITY_BITS) return NAN;
    if (!has_exponent(x) || !has_exponent(y)) return x;
    Number dividend = number_of(x), divisor = number_of(y);
    int steps = dividend.exponent - divisor.exponent + 1;
    if (steps < 0) return x;

    // Each step ends by doubling the rest, so at last it counts in halves of the divisor's last place.
    Bits rest = dividend.significand, sign = to_bits(x) & SIGN_BIT;
    for (; steps > 0; steps--) {
        bool fits = rest >= divisor.significand;
        *low_bits = *low_bits << 1 | fits;
        rest = (fits ? rest - divisor.significand : rest) << 1;
    }
    if (rounds_to_nearest && rest + (*low_bits & 1) > divisor.significand) {
        rest = 2 * divisor.significand - rest;
        sign ^= SIGN_BIT;
        ++*low_bits;
    }
    if (rest == 0) return from_bits(sign);
    Number small = normalised((Number){rest, divisor.exponent - 1});
    return nearest(rest >= 2 * HIDDEN_BIT ? (Number){rest >> 1, divisor.exponent} : small, sign);
}

// A small quotient is estimated to within one, and what it leaves is exact.
FUNCTION(T, fmod, T x, T y) {
    T dividend = fabs(x);
    T divisor = fabs(y);
    bool is_moderate = (divisor >= (T)0x1p-70) & (divisor <= (T)0x1p70);
    bool is_near = dividend <= divisor * BY_WIDTH(0x1p19f, 0x1p39);
    if (RARELY(!(is_moderate & is_near))) return long_division(x, y, false, &(u32){});
    T whole = multiply_add(dividend, rough_reciprocal(divisor), ROUNDER) - ROUNDER;
    T rest = residual(dividend, whole, divisor);
    return from_bits(pick(dividend < divisor, to_bits(x), to_bits(copysign(rest < 0 ? rest + divisor : rest, x))));
}

FUNCTION(T, remainder, T x, T y) { return long_division(x, y, true, &(u32){}); }

// OpenCL asks for seven bits of the quotient.
FUNCTION(T, remquo, T x, T y, int *quotient) {
    u32 magnitude;
    T rest = long_division(x, y, true, &magnitude);
    int low = magnitude % 128;
    *quotient = (to_bits(x) ^ to_bits(y)) & SIGN_BIT ? -low : low;
    return rest;
}

FUNCTION(T, fdim, T x, T y) { return x <= y ? 0 : x - y; }
FUNCTION(T, maxmag, T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : max(x, y); }
FUNCTION(T, minmag, T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : min(x, y); }

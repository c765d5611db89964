// The functions whose results are exact. They work on bits, so they need no fused multiply-add and no subnormals.

#include "../soft_float/soft_float.h"
#include "mended.h"

INLINE Bits magnitude_of(T x) { return to_bits(x) & ~SIGN_BIT; }
INLINE bool has_exponent(T x) { return magnitude_of(x) - 1 < INFINITY_BITS - 1; }

INLINE Number number_of(T x) { return normalised(unpack(to_bits(x))); }
INLINE T nearest(Number x, Bits sign) { return from_bits(pack(false, x, 0, FORMAT_OF_T, TO_NEAREST) | sign); }

OPENCL T mended_ldexp(T x, int power) {
    if (!has_exponent(x)) return x;
    Number number = number_of(x);
    number.exponent += max(min(power, 2 * TOP_EXPONENT), -2 * TOP_EXPONENT);
    return nearest(number, to_bits(x) & SIGN_BIT);
}

OPENCL int mended_ilogb(T x) {
    return has_exponent(x) ? number_of(x).exponent - BIAS : magnitude_of(x) == 0 ? -__INT_MAX__ - 1 : __INT_MAX__;
}

OPENCL T mended_logb(T x) { return has_exponent(x) ? mended_ilogb(x) : magnitude_of(x) == 0 ? -INFINITY : fabs(x); }

OPENCL T mended_frexp(T x, int *power) {
    *power = has_exponent(x) ? mended_ilogb(x) + 1 : 0;
    return mended_ldexp(x, -*power);
}

// Long division, one bit at a time. `quotient` gets the low bits of the quotient's magnitude.
INLINE T remainder_of(T x, T y, bool rounds_to_nearest, u32 *quotient) {
    *quotient = 0;
    if (magnitude_of(x) >= INFINITY_BITS || magnitude_of(y) - 1 >= INFINITY_BITS) return NAN;
    if (!has_exponent(x) || !has_exponent(y)) return x;
    Number dividend = number_of(x), divisor = number_of(y);
    int steps = dividend.exponent - divisor.exponent + 1;
    if (steps < 0) return x;

    // Each step ends by doubling the rest, so at last it counts in halves of the divisor's last place.
    Bits rest = dividend.significand, sign = to_bits(x) & SIGN_BIT;
    for (; steps > 0; steps--) {
        bool fits = rest >= divisor.significand;
        *quotient = *quotient << 1 | fits;
        rest = (fits ? rest - divisor.significand : rest) << 1;
    }
    if (rounds_to_nearest && rest + (*quotient & 1) > divisor.significand) {
        rest = 2 * divisor.significand - rest;
        sign ^= SIGN_BIT;
        ++*quotient;
    }
    if (rest == 0) return from_bits(sign);
    Number result =
        rest >= 2 * HIDDEN_BIT ? (Number){rest >> 1, divisor.exponent} : normalised((Number){rest, divisor.exponent - 1});
    return nearest(result, sign);
}

OPENCL T mended_fmod(T x, T y) { return remainder_of(x, y, false, &(u32){}); }
OPENCL T mended_remainder(T x, T y) { return remainder_of(x, y, true, &(u32){}); }

// OpenCL asks for seven bits of the quotient.
OPENCL T mended_remquo(T x, T y, int *quotient) {
    u32 magnitude;
    T rest = remainder_of(x, y, true, &magnitude);
    int low = magnitude % 128;
    *quotient = (to_bits(x) ^ to_bits(y)) & SIGN_BIT ? -low : low;
    return rest;
}

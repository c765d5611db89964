// Conversions that round in any direction. A result is the low bits of a word.

#include "soft_float.h"

DEFINE("soft.narrow" WIDTH_SUFFIX, Bits, F(narrow), Bits bits, int exponent_bits, int fraction_bits, Mode mode) {
    Format to = {exponent_bits, fraction_bits};
    Bits magnitude = bits & ~SIGN_BIT;
    Number x = unpack(bits);
    x.exponent += bias_of(to) - BIAS;
    Bits finite = pack(bits != magnitude, x, FRACTION_BITS - fraction_bits, to, mode);
    Bits infinite = infinity_of(to) | (bits != magnitude ? sign_of(to) : 0);
    return magnitude < INFINITY_BITS ? finite : magnitude == INFINITY_BITS ? infinite : sign_of(to) - 1;
}

DEFINE("soft.from.integer" WIDTH_SUFFIX, Bits, F(from_integer), Bits value, int is_signed, int exponent_bits,
       int fraction_bits, Mode mode) {
    Format to = {exponent_bits, fraction_bits};
    bool is_negative = is_signed && value >= SIGN_BIT;
    Bits magnitude = is_negative ? -value : value;
    int shift = __builtin_clzg(magnitude | 1);
    // Two bits are left above the significand, for the carry of rounding.
    Bits raised = magnitude << shift;
    Number x = {raised >> 2 | (raised % 4 != 0), bias_of(to) + FLOAT_BITS - 1 - shift};
    return value == 0 ? 0 : pack(is_negative, x, FLOAT_BITS - 3 - fraction_bits, to, mode);
}

#if FLOAT_BITS == 32
// From the half in the low bits of a word.
DEFINE("soft.widen.f32", Bits, widen_half, Bits half) {
    Bits magnitude = half & 0x7fff, moved = magnitude << 13;
    Bits large = magnitude < 0x7c00 ? moved + ((BIAS - 15) << FRACTION_BITS) : moved | INFINITY_BITS;
    // A subnormal half counts in units of 2^-24, and is a normal float.
    return (magnitude < 0x400 ? to_bits(magnitude * 0x1p-24f) : large) | (half & 0x8000) << 16;
}
#else
// From the float in the low bits of a word.
DEFINE("soft.widen.f64", Bits, widen_float, Bits single) {
    u32 magnitude = single & 0x7fffffff;
    int exponent = max((int)(magnitude >> 23), 1);
    Number x = normalised((Number){(Bits)(magnitude - ((exponent - 1) << 23)) << 29, exponent + BIAS - 127});
    Bits finite = magnitude == 0 ? 0 : ((Bits)(x.exponent - 1) << FRACTION_BITS) + x.significand;
    return (magnitude < 0x7f800000 ? finite : (Bits)magnitude << 29 | INFINITY_BITS) | single >> 31 << 63;
}
#endif

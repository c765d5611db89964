// `x * y + z` with one rounding. A sum or a product alone is this too, with 1 or 0 for the other operand.

#include "soft_float.h"

// It has room for the product of two significands.
typedef unsigned _BitInt(2 * FLOAT_BITS) Wide;
enum { WIDE_BITS = 2 * FLOAT_BITS };

// Shifts right, and sets the lowest bit if any bit is lost.
INLINE Wide shift_sticky(Wide value, int by) { return value >> by | (value >> by << by != value); }

DEFINE("soft.fma" WIDTH_SUFFIX, Bits, F(fuse), Bits x, Bits y, Bits z, Mode mode) {
    bool is_negative = (x ^ y) >= SIGN_BIT, subtracts = (x ^ y ^ z) >= SIGN_BIT;
    Bits larger = max(x & ~SIGN_BIT, y & ~SIGN_BIT), smaller = min(x & ~SIGN_BIT, y & ~SIGN_BIT), added = z & ~SIGN_BIT;
    Bits cancelled = mode == DOWNWARD ? SIGN_BIT : 0;

    // Both terms move up until 1 is at the third bit from the top. The one with the lower exponent then moves down again.
    Number a = normalised(unpack(x)), b = normalised(unpack(y)), c = normalised(unpack(z));
    Wide product = (Wide)a.significand * b.significand << (WIDE_BITS - 3 - 2 * FRACTION_BITS);
    Wide addend = (Wide)c.significand << (WIDE_BITS - 3 - FRACTION_BITS);
    int exponent = a.exponent + b.exponent - BIAS, gap = added == 0 ? 0 : exponent - c.exponent;
    Wide higher = gap < 0 ? addend : product;
    Wide lower = shift_sticky(gap < 0 ? product : addend, min(__builtin_abs(gap), WIDE_BITS - 1));
    Wide sum = subtracts ? higher - lower : higher + lower;
    bool has_borrowed = subtracts && lower > higher;
    sum = has_borrowed ? -sum : sum;

    int shift = __builtin_clzg(sum | 1);
    Number exact = {shift_sticky(sum << shift, WIDE_BITS - 3 - FRACTION_BITS), exponent - min(gap, 0) + 2 - shift};
    Bits result = pack(is_negative ^ (subtracts && gap < 0) ^ has_borrowed, exact, 2, FORMAT_OF_T, mode);
    result = sum == 0 ? cancelled : result;

    result = smaller == 0 || added == INFINITY_BITS ? (added == 0 && subtracts ? cancelled : z) : result;
    result = larger == INFINITY_BITS ? INFINITY_BITS | ((x ^ y) & SIGN_BIT) : result;
    bool is_invalid = larger == INFINITY_BITS && (smaller == 0 || (added == INFINITY_BITS && subtracts));
    return is_invalid || max(larger, added) > INFINITY_BITS ? not_a_number(mode) : result;
}

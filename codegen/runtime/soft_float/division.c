// Correctly rounded division and square root, as digit recurrences on the significands.
//
// Each round takes its digit from the device's `float` arithmetic, which leaves the result less than `MARGIN` units
// off. The remainder is therefore small, and exact in an integer as wide as the number. Two steps of the restoring
// algorithm then settle the last bits.

#include "soft_float.h"

enum { MARGIN = 2 };

// A result so far, and what is left of the operand. The alignment keeps the calling convention from packing two words
// into a 64-bit integer, which a device may lack.
typedef struct __attribute__((aligned(32))) {
    Bits result, remainder;
} Partial;

// A zero gets the significand 1, so that the arithmetic on it stays defined.
INLINE Number unpack_nonzero(Bits bits) {
    Number x = unpack(bits);
    x.significand = max(x.significand, (Bits)1);
    return normalised_by(x, x.significand);
}

// Its operand is ordinary, so the output need not test it for infinities and NaNs.
INLINE float estimate_root(float x) {
#pragma float_control(precise, off)
    return __builtin_sqrtf(x);
}

// The next digit, which has either sign: about `remainder * inverse * 2^bits`.
INLINE Bits digit_of_ratio(float remainder, float inverse, int bits) {
    return (int)(remainder * inverse * (bits < 0 ? 1.0f / (1 << -bits) : 1 << bits));
}

// Adds `bit` to the result, if the remainder can pay what that costs.
INLINE Partial restore(Partial so_far, Bits bit, Bits cost) {
    bool fits = so_far.remainder >= cost;
    return (Partial){so_far.result + (fits ? bit : 0), so_far.remainder - (fits ? cost : 0)};
}

// A double's operands are below 2^56, and an error of 2^25 in them is far less than the device's own. So only a word is
// converted, which a GPU does in one instruction and not in dozens.
INLINE float roughly(Bits integer) { return (int)(integer >> BY_WIDTH(0, 25)); }

// A digit's relative error is under 2^-20, so one of 18 bits is off by less than a half before it is truncated.
INLINE Partial divide_further(Partial so_far, Bits divisor, float inverse, int bits) {
    Bits digit = digit_of_ratio(roughly(so_far.remainder), inverse, bits);
    return (Partial){(so_far.result << bits) + digit, (so_far.remainder << bits) - digit * divisor};
}

DEFINE("soft.divide" WIDTH_SUFFIX, Bits, F(divide), Bits x, Bits y, Mode mode) {
    Number dividend = unpack_nonzero(x), divisor = unpack_nonzero(y);
    // To double a dividend that is the smaller puts the quotient between 1 and 2.
    bool is_smaller = dividend.significand < divisor.significand;
    float inverse = 1 / roughly(divisor.significand);

    // The rounds give two bits more than the fraction has.
    Partial quotient = {0, dividend.significand << is_smaller};
    quotient = divide_further(quotient, divisor.significand, inverse, BY_WIDTH(13, 18));
    quotient = divide_further(quotient, divisor.significand, inverse, BY_WIDTH(12, 18));
    if (FLOAT_BITS == 64) quotient = divide_further(quotient, divisor.significand, inverse, 18);
    quotient = (Partial){quotient.result - MARGIN, quotient.remainder + MARGIN * divisor.significand};
    quotient = restore(quotient, MARGIN, MARGIN * divisor.significand);
    quotient = restore(quotient, 1, divisor.significand);

    Bits sign = (x ^ y) & SIGN_BIT;
    Number exact = {quotient.result | (quotient.remainder != 0), dividend.exponent - divisor.exponent - is_smaller + BIAS};
    Bits finite = pack(sign != 0, exact, 2, FORMAT_OF_T, mode);
    x &= ~SIGN_BIT, y &= ~SIGN_BIT;
    bool vanishes = x == 0 || y == INFINITY_BITS, diverges = x == INFINITY_BITS || y == 0;
    bool is_nan = max(x, y) > INFINITY_BITS || (vanishes && diverges);
    return pick(is_nan, not_a_number(mode), pick(diverges, INFINITY_BITS, pick(vanishes, 0, finite)) | sign);
}

// A step of Newton's method, which adds `remainder / (2 * root)`. The root had `gained` bits more than its estimate.
// `square` has been shifted to suit it, and only its low bits matter.
INLINE Bits root_further(Bits root, Bits square, float inverse, int gained, int bits) {
    return (root << bits) + digit_of_ratio((SignedBits)(square - root * root), inverse, bits - 1 - gained);
}

DEFINE("soft.root" WIDTH_SUFFIX, Bits, F(root), Bits bits, Mode mode) {
    Number x = unpack_nonzero(bits);
    // To double the significand where the power of two is odd leaves one that can be halved.
    int power = x.exponent - BIAS;
    Bits square = x.significand << ((power & 1) + FRACTION_BITS % 2);
    float estimate = estimate_root((SignedBits)square), inverse = 1 / estimate;

    // A double's estimate may be 128 units off, so its first digit is short. The root ends with one bit to spare.
    Bits close = root_further((int)estimate, square, inverse, 0, BY_WIDTH(12, 10));
    if (FLOAT_BITS == 64) close = root_further(close, square << 20, inverse, 10, 17);
    Bits below = close - MARGIN;
    Partial root = {below, (square << BY_WIDTH(24, 54)) - below * below};
    // (root + bit)² - root² = (2 * root + bit) * bit
    root = restore(root, MARGIN, (2 * root.result + MARGIN) * MARGIN);
    root = restore(root, 1, 2 * root.result + 1);

    // A root is never half way between two floats, so its spare bit alone tells which is nearer.
    Bits increment = mode == TO_NEAREST ? 1 : mode == UPWARD && root.remainder != 0 ? 2 : 0;
    Bits finite = ((Bits)((power >> 1) + BIAS - 1) << FRACTION_BITS) + ((root.result + increment) >> 1);
    // As an unsigned integer, a negative number is above infinity too.
    Bits computed = pick(bits > INFINITY_BITS, not_a_number(mode), finite);
    return pick(bits << 1 == 0 || bits == INFINITY_BITS, bits, computed);
}

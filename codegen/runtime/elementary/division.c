// Correctly rounded division and square root.

#include "rounding.h"

// A quotient that is the nearest number or the next to it, and exactly `x - value * y`.
typedef struct {
    T value, remainder;
} Quotient;

INLINE Quotient near_quotient(T x, T y) {
    T inverse = rough_reciprocal(y);
#if FUSED
    T first = x * inverse;
    T value = fma(fma(-first, y, x), inverse, first);
    return (Quotient){value, fma(-value, y, x)};
#else
    // It is found as two halves, so that each product is exact.
    T y_high = upper_half(y);
    T first = upper_half(x * inverse);
    T rest = mad(-first, y - y_high, mad(-first, y_high, x));
    T value = mad(rest, inverse, first);
    return (Quotient){value, mad(first - value, y - y_high, mad(first - value, y_high, rest))};
#endif
}

// Whether the remainder puts `x / y` within half a last place of the value. No quotient lies in the gap below a power
// of two, so it does not matter that this gap is narrower. The addend makes up for any terms that were flushed.
INLINE bool is_nearest(Quotient q, T y) {
    T binade = from_bits(to_bits(q.value) & INFINITY_BITS);
    return multiply_add(fabs(q.remainder), 2 / EPSILON, 4 * LEAST_SPLIT) < fabs(y) * binade;
}

INLINE T cold_quotient(T x, T y) {
    Bits top = magnitude_of(x);
    Bits bottom = magnitude_of(y);
    // These are right if either is a zero, an infinity or a NaN.
    bool is_invalid = (max(top, bottom) > INFINITY_BITS) | (top == bottom);
    Bits magnitude = pick(is_invalid, to_bits(NAN), top > bottom ? INFINITY_BITS : 0);
    if (RARELY(max(top - 1, bottom - 1) < INFINITY_BITS - 1)) {
        Normal dividend = normal_form(x);
        Normal divisor = normal_form(y);
        Quotient q = near_quotient(dividend.fraction, divisor.fraction);
        int quarters = (q.remainder != 0) | !is_nearest(q, divisor.fraction) << 1;
        magnitude = rescaled(q.value, q.remainder < 0 ? -quarters : quarters, dividend.exponent - divisor.exponent);
    }
    return from_bits(magnitude | ((to_bits(x) ^ to_bits(y)) & SIGN_BIT));
}

FUNCTION(T, divide, T x, T y) {
    Quotient q = near_quotient(x, y);
    // A fused remainder is right whatever the estimate was, and an overflow makes it a NaN.
    bool is_in_range = FUSED | ((fabs(y) >= (T)0x1p-100) & (fabs(y) <= (T)0x1p126) & (fabs(q.value) >= LEAST_SPLIT));
    if (RARELY(!(is_in_range & is_nearest(q, y)))) return cold_quotient(x, y);
    return q.value;
}

// `y` is from 2^-20 to 2^20, and has at most `SHORT_BITS` significant bits. `inverse` is its reciprocal, rounded.
//
// Such a quotient is at least 2^-(SHORT_BITS + 1) ULP from a tie, and the error here is under a half of that.
enum { SHORT_BITS = BY_WIDTH(10, 24) };
FUNCTION(T, divide_by_short, T x, T y, T inverse) {
    T first = FUSED ? x * inverse : from_bits(to_bits(x * inverse) & -((Bits)1 << SHORT_BITS));
    // These signs keep that of a zero.
    T value = multiply_add(multiply_add(first, y, -x), -inverse, first);
    bool is_in_range = is_zero_or_above(x, LEAST_PRODUCT * (T)0x1p20) & (fabs(x) <= BY_WIDTH(0x1p100f, 0x1p1000));
    if (RARELY(!is_in_range)) return cold_quotient(x, y);
    return value;
}

// The nearest number to the root is one of these two, which are equal or adjacent.
typedef struct {
    T one, other;
} Candidates;

// A step of Newton's method, taken a little too short and a little too long.
INLINE Candidates bracket_root(T x) {
    T margin = BY_WIDTH(0x1p-20f, 0x1p-41);
    T inverse = rough_inverse_root(x);
    T first = x * inverse;
    T step = residual(x, first, first) * inverse;
    return (Candidates){multiply_add(step, HALF - margin, first), multiply_add(step, HALF + margin, first)};
}

// The same with a fraction from 1 to 4, and a power of 4.
INLINE Normal square_form(T x) {
    Normal form = normal_form(x);
    return (Normal){form.exponent & 1 ? 2 * form.fraction : form.fraction, form.exponent >> 1};
}

// As an unsigned integer, a negative number is above infinity.
INLINE bool is_positive_and_finite(T x) { return to_bits(x) - 1 < INFINITY_BITS - 1; }

INLINE T cold_root(T x) {
    Normal square = square_form(x);
    Candidates near = bracket_root(square.fraction);
    // Tuckerman's test: the root is above the midpoint of two neighbours if its square is above their product.
    bool is_above = residual(square.fraction, near.one, near.other) > 0;
    T nearest = is_above == (near.one > near.other) ? near.one : near.other;
    Bits finite = to_bits(nearest) + ((Bits)square.exponent << FRACTION_BITS);
    return from_bits(pick(is_positive_and_finite(x), finite, pick(to_bits(x) > SIGN_BIT, to_bits(NAN), to_bits(x))));
}

FUNCTION(T, sqrt, T x) {
    Candidates near = bracket_root(x);
    // A float's fused residual cannot overflow, and is a NaN for infinity.
    bool is_in_range = (x >= BY_WIDTH(LEAST_PRODUCT, 0x1p-126)) & ((FUSED && FLOAT_BITS == 32) | (x <= (T)0x1p126));
    if (RARELY(!(is_in_range & (near.one == near.other)))) return cold_root(x);
    return near.one;
}

#if FLOAT_BITS == 64
// Not correctly rounded. The device's own is good enough for a float.
FUNCTION(T, rsqrt, T x) {
    Normal square = square_form(x);
    T special = is_zero(x) ? copysign(INFINITY, x) : x == INFINITY ? 0 : NAN;
    return is_positive_and_finite(x) ? inverse_root(square.fraction) * power_of_two(-square.exponent) : special;
}
#endif

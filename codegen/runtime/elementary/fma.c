// `x * y + z` with one rounding, for a device whose own may round twice.
//
// The exact result is a rounded sum and two errors. Rounding the sum of those errors misleads the last addition only if
// it makes a tie, and then it is 1 or 3 times a power of two. Graillat and Muller show this.

#include "rounding.h"

#if !FUSED
// Knuth's two-sum, for terms in either order.
INLINE Pair exact_sum_of_any(T x, T y) {
    T share = x + y - x;
    return (Pair){x + y, (x - (x + y - share)) + (y - share)};
}

// Boldo and Melquiond's method, near 1: the sum of the errors is rounded to odd, which makes no false tie.
INLINE T cold_fma(T x, T y, T z) {
    Normal left = normal_form(x);
    Normal right = normal_form(y);
    Normal addend = normal_form(z);
    // Past these gaps, the smaller term matters only by its sign.
    int exponent = max(left.exponent + right.exponent, addend.exponent - FRACTION_BITS - 5);
    int gap = max(addend.exponent - exponent, -2 * FRACTION_BITS - 5);
    T x_near = copysign(left.fraction, x);
    T y_near = copysign(right.fraction, y);
    T z_near = is_zero(z) ? 0 : copysign(addend.fraction * power_of_two(gap), z);

    Pair product = exact_product(x_near, y_near);
    Pair sum = exact_sum_of_any(product.high, z_near);
    Pair error = exact_sum_of_any(sum.low, product.low);
    bool is_rounded_up = (to_bits(error.high) ^ to_bits(error.low)) >= SIGN_BIT;
    T odd = error.low == 0 ? error.high : from_bits((to_bits(error.high) - is_rounded_up) | 1);
    Pair result = exact_sum(sum.high, odd);
    int quarters = result.low == 0 ? 0 : (to_bits(result.high) ^ to_bits(result.low)) >= SIGN_BIT ? -1 : 1;
    Bits sign = to_bits(result.high) & SIGN_BIT;
    Bits finite = pick(result.high == 0, 0, rescaled(result.high, quarters, exponent) | sign);

    // The device's arithmetic deals with zeros, infinities and NaNs, once it cannot overflow or flush.
    T special = (has_exponent(x) ? x_near : x) * (has_exponent(y) ? y_near : y);
    Bits other = pick((special == 0) & has_exponent(z), to_bits(z), to_bits(special + z));
    return from_bits(pick(has_exponent(x) & has_exponent(y) & (magnitude_of(z) < INFINITY_BITS), finite, other));
}

FUNCTION(T, fma, T x, T y, T z) {
    Pair product = exact_product(x, y);
    Pair sum = exact_sum_of_any(product.high, z);
    T error = sum.low + product.low;
    T result = sum.high + error;
    bool cannot_tie = (to_bits(error) % (HIDDEN_BIT / 2) != 0) | (error == 0);
    // Beside such a result, whatever was flushed is far below the error's last place.
    T least = mad(fabs(x) + fabs(y), 256 * LEAST_PRODUCT, 256 * LEAST_PRODUCT);
    if (RARELY(!(cannot_tie & (fabs(result) >= least)))) {
        // True ties and zeros are common among short numbers, and there the error is exact.
        T least_factor = BY_WIDTH(0x1p-39f, 0x1p-458);
        bool is_in_range =
            is_zero_or_above(x, least_factor) & is_zero_or_above(y, least_factor) & is_zero_or_above(z, LEAST_SPLIT);
        bool is_exact = (error - sum.low == product.low) & (error - product.low == sum.low);
        if (error == 0) result = sum.high;
        if (RARELY(!(is_in_range & is_exact))) result = cold_fma(x, y, z);
    }
    return result;
}
#endif

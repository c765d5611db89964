// `x * y + z` with one rounding, for `rounding.c`. It is included once for each `WIDE`, an integer with room for the
// product of two significands. A sum or a product alone is this too, with 1 or 0 for the other operand.

DEFINE(SYMBOL, u64, FUSED, u64 x, u64 y, u64 z, Format format, Mode mode) {
    Number a = unpack(x, format), b = unpack(y, format), c = unpack(z, format);
    bool is_negative = a.is_negative != b.is_negative, subtracts = is_negative != c.is_negative;
    bool is_zero = a.is_zero || b.is_zero, is_infinite = a.is_infinite || b.is_infinite;
    if (a.is_nan || b.is_nan || c.is_nan || (is_infinite && (is_zero || (c.is_infinite && subtracts)))) {
        return not_a_number(format);
    }
    if (is_infinite) return with_sign(is_negative, infinity(format), format);
    u64 cancelled = with_sign(mode == DOWNWARD, 0, format);
    if (is_zero || c.is_infinite) return c.is_zero && subtracts ? cancelled : z;

    // Both terms move up to leave one bit for a carry. The one with the lower exponent then moves down again.
    int width = 8 * sizeof(WIDE), fraction = fraction_bits(format);
    int product_shift = width - 3 - 2 * fraction, addend_shift = width - 3 - fraction;
    WIDE product = (WIDE)a.significand * b.significand << product_shift, addend = (WIDE)c.significand << addend_shift;
    int exponent = a.exponent + b.exponent - product_shift;
    int gap = c.is_zero ? 0 : exponent - (c.exponent - addend_shift);
    int distance = __builtin_elementwise_min(gap < 0 ? -gap : gap, width - 1);
    WIDE lower = gap < 0 ? product : addend;
    lower = lower >> distance | (lower >> distance << distance != lower);
    if (gap < 0) {
        product = lower, exponent -= gap;
    } else {
        addend = lower;
    }

    WIDE sum = !subtracts ? product + addend : product >= addend ? product - addend : addend - product;
    if (sum == 0) return cancelled;
    int excess = __builtin_elementwise_max(width - 64 - __builtin_clzg(sum), 0);
    u64 significand = (u64)(sum >> excess) | (sum >> excess << excess != sum);
    return pack(is_negative != (subtracts && addend > product), significand, exponent + excess, format, mode);
}

#undef FUSED
#undef SYMBOL
#undef WIDE

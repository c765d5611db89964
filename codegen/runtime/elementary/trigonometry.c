// The sine, the cosine and the tangent, of radians and of half turns.

#include "elementary.h"

// `quadrant * pi / 2 + rest`, where the rest is within about pi / 4 of 0. Only the quadrant's two low bits count.
typedef struct {
    T rest;
    u32 quadrant;
} Angle;

INLINE Bits funnel_shift(Bits high, Bits low, int by) { return high << by | low >> 1 >> (FLOAT_BITS - 1 - by); }

// Payne and Hanek's reduction. The bits of 2 / pi before a window add only whole turns, and those after it little.
INLINE Angle reduce_large(T magnitude) {
    Bits words[] = {TWO_OVER_PI_WORDS};
    enum { LEADING_ZEROS = BY_WIDTH(16, 40), STARTS = sizeof words / sizeof *words - 3 };
    u32 start = (u32)(to_bits(magnitude) >> FRACTION_BITS) - BIAS - FRACTION_BITS + LEADING_ZEROS - 2;
    // A barrel shifter, since to index the words would put them in memory.
    UNROLLED for (int step = STARTS / 2; step > 0; step /= 2) {
        UNROLLED for (int i = 0; i < step + 3; i++) {
            words[i] = pick(start & step * FLOAT_BITS, words[i + step], words[i]);
        }
    }
    UNROLLED for (int i = 0; i < 3; i++) words[i] = funnel_shift(words[i], words[i + 1], start % FLOAT_BITS);

    // The fraction of a turn, in two words.
    Bits significand = to_bits(magnitude) % HIDDEN_BIT | HIDDEN_BIT;
    Bits carried = mul_hi(significand, words[2]);
    Bits low = significand * words[1] + carried;
    Bits high = significand * words[0] + mul_hi(significand, words[1]) + (low < carried);

    // The distance to the nearest quadrant. No number is so near one that its first word is zero.
    Bits sign = (SignedBits)(high << 2) >> (FLOAT_BITS - 1);
    Bits distance = funnel_shift(high, low, 2) ^ sign;
    int zeros = __builtin_clzg(distance | 1);
    Bits quarter_pi = 0xc90fdaa22168c235 >> (64 - FLOAT_BITS);
    T rest = mul_hi(funnel_shift(distance, low << 2 ^ sign, zeros), quarter_pi) * power_of_two(1 - FLOAT_BITS - zeros);
    return (Angle){magnitude < INFINITY ? negated_if(sign, rest) : NAN, (high >> (FLOAT_BITS - 2)) - sign};
}

// Cody and Waite's reduction. Unless it is fused, the limit keeps the products with all but the last part exact.
INLINE Angle reduce(T magnitude) {
#if FUSED
    const T parts[] = {HALF_PI_WHOLE_PARTS};
    T limit = BY_WIDTH(0x1p16f, 0x1p30);
#else
    const T parts[] = {HALF_PI_PARTS};
    T limit = BY_WIDTH(6400, 1.6e6);
#endif
    T sum = multiply_add(magnitude, (T)0.63661977236758134308, ROUNDER);
    Angle angle = {magnitude, to_bits(sum)};
    UNROLLED for (u32 i = 0; i < sizeof parts / sizeof *parts; i++) {
        angle.rest = multiply_add(sum - ROUNDER, -parts[i], angle.rest);
    }
    if (RARELY(magnitude > limit)) angle = reduce_large(magnitude);
    return angle;
}

INLINE Angle reduce_half_turns(T magnitude) {
    T within_a_turn = multiply_add(floor(HALF * magnitude), -2, magnitude);
    T sum = multiply_add(within_a_turn, 2, ROUNDER);
    return (Angle){multiply_add(sum - ROUNDER, -HALF, within_a_turn) * PI, to_bits(sum)};
}

// The sine, of an angle that is some quadrants further on.
INLINE T sine(Angle angle, u32 further) {
    T of_rest = ODD_POLYNOMIAL(angle.rest, SIN_SERIES);
    T of_complement = POLYNOMIAL(angle.rest * angle.rest, 1, COS_SERIES);
    Bits sign = (Bits)(angle.quadrant + further) << (FLOAT_BITS - 2) & SIGN_BIT;
    return from_bits(pick((angle.quadrant + further) & 1, to_bits(of_complement), to_bits(of_rest)) ^ sign);
}

// Makes an odd function of one that took the magnitude.
INLINE T odd(T x, T of_magnitude) { return from_bits(to_bits(of_magnitude) ^ (to_bits(x) & SIGN_BIT)); }

// Both at once, since a driver cannot merge the cold paths of two calls. It does drop a lane that is not used.
typedef T SineAndCosine __attribute__((ext_vector_type(2)));
FUNCTION(SineAndCosine, sincos, T x) {
    Angle angle = reduce(fabs(x));
    return (SineAndCosine){odd(x, sine(angle, 0)), sine(angle, 1)};
}

// The errors of the angle, the sine and the cosine leave too little of the bound for that of `quotient`.
INLINE T tangent(Angle angle) {
    angle.quadrant &= 1;
    T cosine = sine(angle, 1);
    T inverse = rough_reciprocal(cosine);
    T first = sine(angle, 0) * inverse;
    T result = multiply_add(residual(sine(angle, 0), first, cosine), inverse, first);
    return fabs(angle.rest) < EPSILON && angle.quadrant == 0 ? angle.rest : result;
}

FUNCTION(T, tan, T x) { return odd(x, tangent(reduce(fabs(x)))); }

// OpenCL defines the sign of each zero. To add 0 makes it positive.
FUNCTION(T, sinpi, T x) { return odd(x, sine(reduce_half_turns(fabs(x)), 0) + 0); }
FUNCTION(T, cospi, T x) { return sine(reduce_half_turns(fabs(x)), 1) + 0; }

FUNCTION(T, tanpi, T x) {
    Angle angle = reduce_half_turns(fabs(x));
    T on_axis = negated_if(angle.quadrant & 2, angle.quadrant & 1 ? INFINITY : 0);
    return odd(x, angle.rest == 0 ? on_axis : tangent(angle));
}

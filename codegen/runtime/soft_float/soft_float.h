// Soft float: arithmetic on the bits of floats, which is exact on any device, for subnormal numbers too.
//
// Each operation computes a significand with a few digits to spare, whose lowest bit is set if anything was lost.
// `pack` then rounds that once.
#pragma once

#include "../floats.h"

#define min __builtin_elementwise_min
#define max __builtin_elementwise_max

// With `?:`, the optimiser would move the work for each value into a branch.
INLINE Bits pick(bool condition, Bits if_true, Bits if_false) { return condition ? if_true : if_false; }

// As SPIR-V numbers them.
typedef enum { TO_NEAREST, TO_ZERO, UPWARD, DOWNWARD } Mode;

typedef struct {
    int exponent_bits, fraction_bits;
} Format;

#define FORMAT_OF_T ((Format){FLOAT_BITS - 1 - FRACTION_BITS, FRACTION_BITS})

INLINE int bias_of(Format format) { return (1 << (format.exponent_bits - 1)) - 1; }
INLINE Bits sign_of(Format format) { return (Bits)1 << (format.exponent_bits + format.fraction_bits); }
INLINE Bits infinity_of(Format format) { return sign_of(format) - ((Bits)1 << format.fraction_bits); }

// `significand * 2^(exponent - BIAS - FRACTION_BITS)`.
typedef struct {
    Bits significand;
    int exponent;
} Number;

INLINE Number unpack(Bits bits) {
    Bits magnitude = bits & ~SIGN_BIT;
    int exponent = max((int)(magnitude >> FRACTION_BITS), 1);
    return (Number){magnitude - ((Bits)(exponent - 1) << FRACTION_BITS), exponent};
}

// Shifts the significand by as much as moves the highest bit of `leading`, which is not zero, up to `HIDDEN_BIT`.
INLINE Number normalised_by(Number x, Bits leading) {
    int shift = __builtin_clzg(leading) - (FLOAT_BITS - 1 - FRACTION_BITS);
    return (Number){x.significand << shift, x.exponent - shift};
}

// Moves the significand's highest bit up to `HIDDEN_BIT`. A zero stays zero.
INLINE Number normalised(Number x) { return normalised_by(x, x.significand | 1); }

// Rounds to a float of the format `to`, whose bias the exponent has. The significand has `spare` digits too many.
INLINE Bits pack(bool is_negative, Number x, int spare, Format to, Mode mode) {
    // A subnormal result keeps fewer digits.
    int exponent = max(x.exponent, 1);
    int dropped = spare + min(exponent - x.exponent, to.fraction_bits + 2);
    Bits mask = ((Bits)1 << dropped) - 1;
    bool is_away = mode == (is_negative ? DOWNWARD : UPWARD);
    // Adding just under a half, or a whole half to an odd number, carries exactly when the nearest is above.
    Bits increment = mode == TO_NEAREST ? (mask + (x.significand >> dropped & 1)) >> 1 : is_away ? mask : 0;
    // The hidden bit adds one to the exponent's field, and so does a carry out of the significand.
    Bits finite = ((Bits)(exponent - 1) << to.fraction_bits) + ((x.significand + increment) >> dropped);
    Bits overflow = infinity_of(to) - (mode == TO_NEAREST || is_away ? 0 : 1);
    return (x.exponent > 2 * bias_of(to) ? overflow : finite) | (is_negative ? sign_of(to) : 0);
}

// Only CUDA rounds arithmetic in a direction, and its NaN has every bit but the sign.
INLINE Bits not_a_number(Mode mode) { return mode == TO_NEAREST ? INFINITY_BITS | HIDDEN_BIT >> 1 : ~SIGN_BIT; }

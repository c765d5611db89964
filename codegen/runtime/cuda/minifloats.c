// Conversions between `float` and the formats that have no arithmetic. A name such as `e4m3` gives the bits of the
// exponent and of the fraction. A value of such a format is the low bits of a word.

#include "../runtime.h"

#define AS(type, value) __builtin_bit_cast(type, value)

enum { SIGN = 0x80000000, FLOAT_INFINITY = 0x7f800000, FLOAT_NAN = 0x7fffffff };

// SPIR-V's modes, and one that it lacks.
typedef enum { TO_NEAREST, TO_ZERO, UPWARD, DOWNWARD, TIES_AWAY } Mode;

typedef struct {
    int exponent, fraction;
    // The codes of the largest finite number and of the infinity, or 0 if there is none. Any other above them is a NaN.
    u32 largest, infinity;
} Format;

// The bits of the float that equals the format's least normal number.
static u32 least_normal(Format format) { return (129 - (1 << (format.exponent - 1))) << 23; }

// Drops low bits, with ties to even.
static u32 shift_to_nearest(u32 bits, int count) { return (bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count; }

// Rounds to the nearest, and saturates. A NaN gives all ones but the sign, even where that is the largest number.
static u32 narrow(float value, Format format) {
    u32 magnitude = AS(u32, value) & ~SIGN, least = least_normal(format);
    int dropped = 23 - format.fraction, sign_position = format.exponent + format.fraction;
    if (magnitude > FLOAT_INFINITY) return (1 << sign_position) - 1;
    // The last digit of this float is worth the least subnormal number, so the device's own addition rounds to that.
    u32 scale = least + (dropped << 23);
    u32 code = magnitude < least ? AS(u32, AS(float, magnitude) + AS(float, scale)) - scale
                                 : shift_to_nearest(magnitude - least + (1 << 23), dropped);
    return AS(u32, value) >> 31 << sign_position | (code < format.largest ? code : format.largest);
}

static float widen(u32 code, Format format) {
    int sign_position = format.exponent + format.fraction;
    u32 magnitude = code & ((1 << sign_position) - 1), least = least_normal(format);
    u32 bits = (magnitude << (23 - format.fraction)) + least - (1 << 23);
    if (magnitude >> format.fraction == 0) bits = AS(u32, magnitude * AS(float, least - (format.fraction << 23)));
    if (magnitude > format.largest) bits = magnitude == format.infinity ? FLOAT_INFINITY : FLOAT_NAN;
    return AS(float, bits | code >> sign_position << 31);
}

#define FORMAT(exponent, fraction, largest, infinity)                                                                  \
    DEFINE("cuda.narrow.e" #exponent "m" #fraction, u32, narrow_##exponent##_##fraction, float value, Mode) {          \
        return narrow(value, (Format){exponent, fraction, largest, infinity});                                         \
    }                                                                                                                  \
    DEFINE("cuda.widen.e" #exponent "m" #fraction, float, widen_##exponent##_##fraction, u32 code) {                   \
        return widen(code, (Format){exponent, fraction, largest, infinity});                                           \
    }
FORMAT(4, 3, 0x7e, 0)
FORMAT(5, 2, 0x7b, 0x7c)
FORMAT(2, 3, 0x1f, 0)
FORMAT(3, 2, 0x1f, 0)
FORMAT(2, 1, 0x7, 0)

// A power of two, from 2^-127 up, with no sign. 255 is a NaN. It is rounded toward zero or upward.
DEFINE("cuda.narrow.e8m0", u32, narrow_power, float value, Mode mode) {
    u32 magnitude = AS(u32, value) & ~SIGN;
    bool rounds_up = mode == UPWARD && magnitude > 0x400000 && magnitude < FLOAT_INFINITY;
    return (magnitude + (rounds_up ? 0x7fffff : 0)) >> 23;
}

DEFINE("cuda.widen.e8m0", float, widen_power, u32 code) {
    code &= 255;
    return AS(float, code == 0 ? 0x400000u : code == 255 ? FLOAT_NAN : code << 23);
}

// TensorFloat-32, which is a float whose low 13 bits are zeros.
DEFINE("cuda.narrow.e8m10", u32, narrow_tensor, float value, Mode mode) {
    u32 bits = (AS(u32, value) & ~SIGN) > FLOAT_INFINITY ? FLOAT_NAN : AS(u32, value);
    if (mode == TO_ZERO || bits == FLOAT_NAN) return bits >> 13 << 13;
    return (mode == TIES_AWAY ? (bits + 0x1000) >> 13 : shift_to_nearest(bits, 13)) << 13;
}

// The two common conversions of halves, for a device that has no such type. A half is the low 16 bits of a word.

#include "../runtime.h"

#define AS(type, value) __builtin_bit_cast(type, value)

// What a float's exponent has more than a half's, in its place in a float.
enum { REBIAS = (127 - 15) << 23, FLOAT_INFINITY = 0x7f800000, HALF_INFINITY = 0x7c00 };

DEFINE("cuda.widen.half", float, widen, u32 half) {
    u32 magnitude = half & 0x7fff, bits = (magnitude << 13) + REBIAS;
    if (magnitude >= HALF_INFINITY) bits |= FLOAT_INFINITY;
    if (magnitude < 0x400) bits = AS(u32, magnitude * 0x1p-24f);
    return AS(float, bits | (half & 0x8000) << 16);
}

DEFINE("cuda.nearest.half", u32, nearest, float value) {
    u32 sign = AS(u32, value) >> 16 & 0x8000, magnitude = AS(u32, value) & 0x7fffffff;
    if (magnitude > FLOAT_INFINITY) return 0x7fff;
    // The last digit of 0.5 is worth the least half, so the device's own addition rounds a subnormal one.
    if (magnitude < AS(u32, 0x1p-14f)) return sign | (AS(u32, AS(float, magnitude) + 0.5f) - AS(u32, 0.5f));
    // Adding just under a half, or a whole half to an odd number, carries exactly when the result rounds up.
    u32 rounded = (magnitude - REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
    return sign | (rounded < HALF_INFINITY ? rounded : HALF_INFINITY);
}

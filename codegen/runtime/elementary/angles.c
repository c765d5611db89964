// The inverse trigonometric functions, in radians and in half turns.

#include "elementary.h"

// What rounding `PI` leaves out.
#define PI_REST BY_WIDTH(-8.742278e-8f, 1.2246467991473532e-16)

// `turns * pi + angle`, or that over pi.
INLINE T beside(T turns, T angle, bool in_half_turns) {
    if (in_half_turns) return multiply_add(angle, (T)0.31830988618379067154, turns);
    return multiply_add(turns, PI, multiply_add(turns, PI_REST, angle));
}

// asin(x) up to 1/2. Above that it is -acos(x), which is -2 asin(sqrt((1 - x) / 2)), and which lacks pi / 2 of it.
INLINE T folded_arcsine(T magnitude) {
    T square = magnitude > HALF ? multiply_add(magnitude, -HALF, HALF) : magnitude * magnitude;
    T linear = magnitude > HALF ? -2 * root(square) : magnitude;
    T angle = multiply_add(linear * square, POLYNOMIAL(square, ASIN_SERIES), linear);
    return magnitude <= 1 ? angle : NAN;
}

INLINE T arcsine(T x, bool in_half_turns) {
    return copysign(beside(fabs(x) > HALF ? HALF : 0, folded_arcsine(fabs(x)), in_half_turns), x);
}

INLINE T arccosine(T x, bool in_half_turns) {
    T turns = x > HALF ? 0 : x < -HALF ? 1 : HALF;
    return fabs(beside(turns, negated_if(x > 0, folded_arcsine(fabs(x))), in_half_turns));
}

// The angle of a vector in the upper half plane. `ratio` is its shorter side over its longer.
INLINE T angle_of(T ratio, bool is_steep, bool points_left, bool in_half_turns) {
    T turns = is_steep ? HALF : points_left ? 1 : 0;
    return beside(turns, negated_if(is_steep != points_left, ODD_POLYNOMIAL(ratio, ATAN_SERIES)), in_half_turns);
}

INLINE T arctangent(T x, bool in_half_turns) {
    T inverse = reciprocal(min(fabs(x), (T)0x1p100));
    return copysign(angle_of(fabs(x) > 1 ? inverse : fabs(x), fabs(x) > 1, false, in_half_turns), x);
}

INLINE T arctangent_of_sides(T y, T x, bool in_half_turns) {
    bool is_steep = magnitude_of(y) > magnitude_of(x);
    T longer = fabs(is_steep ? y : x);
    T shorter = fabs(is_steep ? x : y);
    T scale = power_of_two(-moderate_exponent(longer));
    T ratio = shorter * scale * reciprocal(longer * scale);
    // A NaN counts as the longer side.
    if (longer * scale == 0) ratio = 0;
    if (longer == INFINITY) ratio = shorter == INFINITY ? 1 : 0;
    return copysign(angle_of(ratio, is_steep, to_bits(x) >= SIGN_BIT, in_half_turns), y);
}

FUNCTION(T, asin, T x) { return arcsine(x, false); }
FUNCTION(T, asinpi, T x) { return arcsine(x, true); }
FUNCTION(T, acos, T x) { return arccosine(x, false); }
FUNCTION(T, acospi, T x) { return arccosine(x, true); }
FUNCTION(T, atan, T x) { return arctangent(x, false); }
FUNCTION(T, atanpi, T x) { return arctangent(x, true); }
FUNCTION(T, atan2, T y, T x) { return arctangent_of_sides(y, x, false); }
FUNCTION(T, atan2pi, T y, T x) { return arctangent_of_sides(y, x, true); }

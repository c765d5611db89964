// The logarithms, and the inverse hyperbolic functions.

#include "logarithms.h"

FUNCTION(T, log, T x) {
    Factors factors = factors_of(x);
    T f = factors.mantissa - 1;
    return multiply_add(factors.exponent, LN_2, f + log_beyond_linear(f));
}

// Most of the product is `f` itself, which is exact.
FUNCTION(T, log2, T x) {
    Factors factors = factors_of(x);
    T f = factors.mantissa - 1;
    return factors.exponent + (f + multiply_add(f, (T)0.44269504088896340736, log_beyond_linear(f) * LOG2_E));
}

// Most of the product is half of `f`, which is exact.
FUNCTION(T, log10, T x) {
    Factors factors = factors_of(x);
    T f = factors.mantissa - 1;
    T small = multiply_add(log_beyond_linear(f), (T)0.43429448190325182765, factors.exponent * LOG10_2_TAIL);
    T rest = multiply_add(f, HALF, multiply_add(f, (T)-0.06570551809674817235, small));
    return multiply_add(factors.exponent, LOG10_2_HEAD, rest);
}

FUNCTION(T, log1p, T x) {
    Factors factors = factors_of(1 + x);
    // That sum was rounded, so the mantissa is found again from `x` itself.
    T inverse = from_bits(to_bits(factors.mantissa) - to_bits(1 + x) + to_bits(1));
    T f = fabs(factors.exponent) <= FRACTION_BITS ? multiply_add(x, inverse, inverse - 1) : factors.mantissa - 1;
    T rest = f + multiply_add(factors.exponent, LN_2_TAIL, log_beyond_linear(f));
    return copysign(multiply_add(factors.exponent, LN_2_HEAD, rest), x);
}

// From here on, asinh(x) and acosh(x) are both log(2x).
#define LARGE (4 / EPSILON)

// log(x + sqrt(x^2 + 1))
FUNCTION(T, asinh, T x) {
    T magnitude = fabs(x);
    T square = magnitude * magnitude;
    T above_one = magnitude + quotient(square, 1 + root(1 + square));
    bool is_large = magnitude > LARGE;
    return copysign(log1p_of(is_large ? magnitude : above_one) + (is_large ? LN_2 : 0), x);
}

// log(x + sqrt(x^2 - 1))
FUNCTION(T, acosh, T x) {
    T excess = x - 1;
    T above_one = excess + root(multiply_add(excess, excess, 2 * excess));
    bool is_large = x > LARGE;
    T result = log1p_of(is_large ? x : above_one) + (is_large ? LN_2 : 0);
    return x >= 1 ? result : NAN;
}

// log((1 + x) / (1 - x)) / 2
FUNCTION(T, atanh, T x) {
    T magnitude = fabs(x);
    T above_one = magnitude < 1 ? quotient(2 * magnitude, 1 - magnitude) : magnitude == 1 ? INFINITY : NAN;
    T result = copysign(HALF * log1p_of(above_one), x);
    return magnitude < EPSILON ? x : result;
}

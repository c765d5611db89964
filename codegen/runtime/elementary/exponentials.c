// The exponentials, and the hyperbolic functions.

#include "exponentials.h"

INLINE T within(T x, T least, T most) { return at_most(at_least(x, least), most); }

FUNCTION(T, exp, T x) { return exp_in_range(within(x, LEAST_EXPONENT, MOST_EXPONENT), 0); }

FUNCTION(T, exp2, T x) {
    x = within(x, BY_WIDTH(-152, -1077), BIAS + 2);
    Whole n = nearest_whole(x, 1);
    return scaled(exp_near_zero((x - n.value) * LN_2), n);
}

FUNCTION(T, exp10, T x) {
    x = within(x, BY_WIDTH(-46, -325), BY_WIDTH(39, 309));
    Whole n = nearest_whole(x, (T)3.32192809488736234787);
    T r = multiply_add(n.value, -LOG10_2_TAIL, multiply_add(n.value, -LOG10_2_HEAD, x));
    return scaled(exp_near_zero(r * (T)2.30258509299404568402), n);
}

// 2^n (expm1(r) + 1 - 2^-n)
FUNCTION(T, expm1, T x) {
    T limited = within(x, -40, MOST_EXPONENT);
    Whole n = nearest_whole(limited, LOG2_E);
    T r = reduced_by(limited, n);
    T near_zero = multiply_add(r * r, POLYNOMIAL(r, EXP_SERIES), r);
    T inverse = power_of_two(-min((int)(n.biased % 4096) - 2 * BIAS, 100));
    return copysign(scaled(near_zero + (1 - inverse), n), x);
}

// (exp(x) + sign * exp(-x)) / 2
INLINE T mean_of_exponentials(T magnitude, T sign) {
    T half = exp_in_range(at_most(magnitude, MOST_EXPONENT), -1);
    return multiply_add(reciprocal(min(half, (T)0x1p60)), sign / 4, half);
}

FUNCTION(T, cosh, T x) { return mean_of_exponentials(fabs(x), 1); }

FUNCTION(T, sinh, T x) {
    T magnitude = fabs(x);
    T small = ODD_POLYNOMIAL(magnitude, SINH_SERIES);
    T large = mean_of_exponentials(magnitude, -1);
    return copysign(magnitude < 1 ? small : large, x);
}

// For a float the polynomial goes on until the result is so flat that the errors of `rough_exp` shrink to 3 ULP.
FUNCTION(T, tanh, T x) {
    T magnitude = fabs(x);
    T small = ODD_POLYNOMIAL(magnitude, TANH_SERIES);
    T sum = rough_exp(min(magnitude, (T)20), 2) + 1;
    T large = multiply_add(loose_reciprocal(sum), -2, 1);
    return copysign(magnitude >= BY_WIDTH(1.25f, 0.55) ? large : small, x);
}

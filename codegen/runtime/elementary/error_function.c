// The error function and its complement.

#include "exponentials.h"

// Shepherd and Laframboise's form of (1 + 2x) exp(x^2) erfc(x), which is so flat that errors in its variable shrink.
INLINE T flattened_complement(T magnitude) {
    T centre = BY_WIDTH(2, 4);
    return 1 + POLYNOMIAL(quotient(magnitude - centre, magnitude + centre), ERFC_SERIES);
}

FUNCTION(T, erf, T x) {
    T magnitude = at_most(fabs(x), 6);
    T small = magnitude * POLYNOMIAL(magnitude * magnitude, ERF_SERIES);
    T gaussian = rough_exp(magnitude * magnitude, -1);
    T large = multiply_add(-gaussian * flattened_complement(magnitude), loose_reciprocal(1 + 2 * magnitude), 1);
    return copysign(magnitude >= 1 ? large : small, x);
}

FUNCTION(T, erfc, T x) {
    T magnitude = at_most(fabs(x), BY_WIDTH(10.5f, 28));
    T ratio = quotient(flattened_complement(magnitude), multiply_add(magnitude, 2, 1));
    T tail = ratio * exp_of_pair(exact_product(-magnitude, magnitude));
    return magnitude < EPSILON / 8 ? 1 : x < 0 ? 2 - tail : tail;
}

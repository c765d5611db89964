// The gamma function and its logarithm. Both step to between 1 and 2, by Γ(x + 1) = x Γ(x).

#include "logarithms.h"

DECLARE(T, divide, T x, T y);
DECLARE(T, sinpi, T x);

// 1 / Γ(1 + t) - 1, for t from 0 to 1.
INLINE T reciprocal_excess(T t) { return t * (1 - t) * POLYNOMIAL(t - HALF, GAMMA_SERIES); }

INLINE bool is_even(T whole) { return floor(HALF * whole) == HALF * whole; }

FUNCTION(T, tgamma, T x) {
    T whole = floor(x);
    if (x != x || (x < 0 && x == whole)) return NAN;
    if (x > BY_WIDTH(36, 172)) return INFINITY;
    if (x < BY_WIDTH(-45, -190)) return negated_if(!is_even(whole), 0);

    // The product is scaled down, since it may overflow on the way to a result that does not.
    bool rises = x < 1;
    T scale = fabs(x) > 1 ? EPSILON * EPSILON / 16 : 1;
    Pair product = {scale, 0};
    for (T factor = rises ? x : x - whole + 1, end = rises ? 1 : x; factor < end; factor++) {
        Pair next = exact_product(product.high, factor);
        product = (Pair){next.high, multiply_add(product.low, factor, next.low)};
    }
    // The error is not finite once the product has overflowed.
    T total = fabs(product.low) > 0 && is_finite(product.low) ? product.high + product.low : product.high;
    T inverse = 1 + reciprocal_excess(x - whole);
    return divide_of(rises ? scale : total, inverse * (rises ? total : scale));
}

FUNCTION(T, lgamma_r, T x, int *sign) {
    // Near 0 the function is even. Elsewhere Γ(x) Γ(-x) = -π / (x sin πx).
    bool is_reflected = x < -EPSILON * EPSILON && x > -INFINITY;
    T sine = sinpi_of(x);
    *sign = x != x || (is_reflected && sine == 0) ? 0 : to_bits(is_reflected ? sine : x) >= SIGN_BIT ? -1 : 1;

    T magnitude = fabs(x);
    T result;
    if (magnitude < 8) {
        T fraction = magnitude - floor(magnitude);
        T product = magnitude < 1 ? magnitude : 1;
        for (T factor = magnitude - 1; factor >= 1; factor--) product *= factor;
        result = negated_if(magnitude < 1, log_of(product)) - log1p_of(reciprocal_excess(fraction));
    } else {
        // The constant is log(2π) / 2 - 1 / 2.
        T inverse = reciprocal(min(magnitude, (T)0x1p100));
        T rest = multiply_add(inverse, POLYNOMIAL(inverse * inverse, STIRLING_SERIES), (T)0.41893853320467274178);
        result = multiply_add(magnitude - HALF, log_of(magnitude) - 1, rest);
    }
    if (!is_reflected) return result;
    return sine == 0 ? INFINITY : -log_of(fabs(x * sine) * (1 / PI)) - result;
}

FUNCTION(T, lgamma, T x) { return lgamma_r_of(x, &(int){}); }

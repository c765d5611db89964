// The gamma function and its logarithm.

#include "mended.h"

OPENCL T tgamma(T), lgamma(T), lgamma_r(T, int *);

// libclc's is `exp(lgamma(x))`, which is precise only between 1 and 2. So this steps there, by Γ(x + 1) = x Γ(x).
OPENCL T mended_tgamma(T x) {
    T whole = floor(x);
    if (x != x || (x < 0 && x == whole)) return NAN;
    if (x > BY_WIDTH(36, 172)) return INFINITY;
    if (x < BY_WIDTH(-45, -190)) return floor(whole / 2) == whole / 2 ? (T)0 : -(T)0;

    // Γ is below 1 there, so the whole product may overflow though the result does not. This is half of it.
    bool rises = x < 1;
    T reduced = x - whole + 1, product = rises ? 1 : (T)0.5, error = 0;
    for (T factor = rises ? x : reduced, end = rises ? 1 : x; factor < end; factor++) {
        T next = product * factor;
        error = error * factor + fma(product, factor, -next);
        product = next;
    }
    // The error is a NaN once the product has overflowed.
    if (fabs(error) > 0 && is_finite(product)) product += error;
    return rises ? tgamma(reduced) / product : 2 * tgamma(reduced) * product;
}

// libclc squares a negative operand, which underflows near 0. There, and at infinity, the function is even.
INLINE bool is_mirrored(T x) { return x == -INFINITY || (x < 0 && x > BY_WIDTH(-0x1p-30f, -0x1p-60)); }

OPENCL T mended_lgamma(T x) { return lgamma(is_mirrored(x) ? -x : x); }

OPENCL T mended_lgamma_r(T x, int *sign) {
    T logarithm = lgamma_r(is_mirrored(x) ? -x : x, sign);
    if (is_mirrored(x)) *sign = -1;
    return logarithm;
}

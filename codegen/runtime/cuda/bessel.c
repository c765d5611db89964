// Bessel's functions of whole order: J and Y, and the modified I.
//
// A large argument takes Hankel's asymptotic series. A small one takes Miller's recurrence for J, Neumann's series in
// those for Y, and the power series for I. Near a zero of J or Y the error is small absolutely, and not relatively.

#include "maths.h"

#define INLINE static inline __attribute__((always_inline))
#define EULER 0.57721566490153286061
// From here on, the terms of the asymptotic series fall below a double's precision before they grow again.
#define LARGE 25
// Below this, the first term of a power series is all of it.
#define TINY 1e-9

// The ratio of term `k` of Hankel's series to the one before it.
static double hankel_ratio(int order, int k, double x) { return (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x); }

// J or Y, of order 0 or 1, for a large argument.
static double oscillating(int order, bool is_y, double x) {
    if (x == INFINITY) return 0;
    double even = 1, odd = 0, term = 1;
    for (int k = 1; k < LARGE; k += 2) {
        odd += term *= hankel_ratio(order, k, x);
        even += term *= -hankel_ratio(order, k + 1, x);
    }
    // These are the cosine and the sine of the phase x - pi/4 - order pi/2, times the root of 2.
    double sum = sin(x) + cos(x), difference = sin(x) - cos(x);
    double cosine = order == 0 ? sum : difference, sine = order == 0 ? difference : -sum;
    return (is_y ? even * sine + odd * cosine : even * cosine - odd * sine) / (sqrt(PI) * sqrt(x));
}

typedef struct {
    double j0, j1, jn;
    // The sums that Y0 and Y1 need.
    double even, odd;
} Orders;

// Recurs downward from an order at which J is negligible, and scales so that J0 + 2 J2 + 2 J4 + ... is 1.
INLINE Orders miller(int n, double x) {
    double top = n > x ? n : x, above = 0, here = 1, total = 0, jn = 0, even = 0, odd = 0;
    for (int k = top + 20 + 6 * sqrt(top); k > 0; k--) {
        double below = 2.0 * k / x * here - above, weight = (k & 2 ? -2.0 : 2.0) / k;
        if (k % 2 == 0) total += 2 * here, even += weight * here, odd += weight * (below - above);
        if (k == n) jn = here;
        above = here, here = below;
        double scale = fabs(here) > 0x1p300 ? 0x1p-300 : 1;
        above *= scale, here *= scale, total *= scale, jn *= scale, even *= scale, odd *= scale;
    }
    total += here;
    return (Orders){here / total, above / total, (n == 0 ? here : jn) / total, even / total, odd / total};
}

// From orders 0 and 1 up to `n`. That is stable for Y, and for J while the order is below the argument.
static double recur_upward(int n, bool is_y, double x, double below, double here) {
    for (int k = 1; k < n && !(is_y && here == -INFINITY); k++) {
        double above = 2.0 * k / x * here - below;
        below = here, here = above;
    }
    return n == 0 ? below : here;
}

FUNCTION(jn, int n, double x) {
    if (n < 0 || x != x) return NAN;
    double size = fabs(x), result = 1;
    if (size < TINY || (n > 1500 && n > 3 * size)) {
        for (int k = 1; k <= n && result != 0; k++) result *= size < TINY ? size / (2 * k) : 0;
    } else if (size >= LARGE && n < size) {
        result = recur_upward(n, false, size, oscillating(0, false, size), oscillating(1, false, size));
    } else {
        result = miller(n, size).jn;
    }
    return n % 2 == 1 && __builtin_signbit(x) ? -result : result;
}

FUNCTION(yn, int n, double x) {
    if (n < 0 || !(x >= 0)) return NAN;
    if (x == 0) return -INFINITY;
    if (x >= LARGE) return recur_upward(n, true, x, oscillating(0, true, x), oscillating(1, true, x));
    Orders j = x < TINY ? (Orders){.j0 = 1} : miller(0, x);
    double logarithm = log(x / 2) + EULER;
    return recur_upward(n, true, x, 2 / PI * (logarithm * j.j0 - 2 * j.even), 2 / PI * (logarithm * j.j1 - j.j0 / x + j.odd));
}

FUNCTION(j0, double x) { return jn_of(0, x); }
FUNCTION(j1, double x) { return jn_of(1, x); }
FUNCTION(y0, double x) { return yn_of(0, x); }
FUNCTION(y1, double x) { return yn_of(1, x); }

// I of order 0 or 1, for an argument that is not negative.
static double modified(int order, double x) {
    double sum = 1;
    if (x < LARGE) {
        for (int k = 2 * LARGE; k > 0; k--) sum = 1 + sum * (x / 2) / k * (x / 2) / (k + order);
        return order == 0 ? sum : sum * (x / 2);
    }
    for (int k = LARGE; k > 0; k--) sum = 1 - sum * hankel_ratio(order, k, x);
    // The exponential alone would overflow before the result does.
    double root = exp(x / 2);
    return x == INFINITY ? x : root * (sum / sqrt(2 * PI * x)) * root;
}

FUNCTION(cyl_bessel_i0, double x) { return modified(0, fabs(x)); }
FUNCTION(cyl_bessel_i1, double x) { return __builtin_copysign(modified(1, fabs(x)), x); }

// Bessel's functions of whole order: J and Y, and the modified I.
//
// A large argument takes Hankel's asymptotic series. A small one takes Miller's recurrence for J, Neumann's series in
// those for Y, and the power series for I. Near a zero of J or Y the error is small absolutely, and not relatively.

#include "maths.h"

#define EULER ((T)0.57721566490153286061)
// From here on, the terms of the asymptotic series fall below the type's precision before they grow again.
#define LARGE BY_WIDTH(10, 25)
// Below this, the first term of a power series is all of it.
#define TINY BY_WIDTH(1e-5f, 1e-9)
// A recurrence is scaled down when it grows past this.
#define HUGE BY_WIDTH(0x1p40f, 0x1p300)

// The ratio of term `k` of Hankel's series to the one before it.
static T hankel_ratio(int order, int k, T x) { return (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x); }

// J or Y, of order 0 or 1, for a large argument.
static T oscillating(int order, bool is_y, T x) {
    if (x == INFINITY) return 0;
    T even = 1, odd = 0, term = 1;
    for (int k = 1; k < LARGE; k += 2) {
        odd += term *= hankel_ratio(order, k, x);
        even += term *= -hankel_ratio(order, k + 1, x);
    }
    // These are the cosine and the sine of the phase x - pi/4 - order pi/2, times the root of 2.
    T sum = sin(x) + cos(x), difference = sin(x) - cos(x);
    T cosine = order == 0 ? sum : difference, sine = order == 0 ? difference : -sum;
    return (is_y ? even * sine + odd * cosine : even * cosine - odd * sine) / (sqrt(PI) * sqrt(x));
}

typedef struct {
    T j0, j1, jn;
    // The sums that Y0 and Y1 need.
    T even, odd;
} Orders;

// Recurs downward from an order at which J is negligible, and scales so that J0 + 2 J2 + 2 J4 + ... is 1.
INLINE Orders miller(int n, T x) {
    T top = n > x ? n : x, above = 0, here = 1, total = 0, jn = 0, even = 0, odd = 0;
    for (int k = top + 20 + 6 * sqrt(top); k > 0; k--) {
        T below = (T)2 * k / x * here - above, weight = (T)(k & 2 ? -2 : 2) / k;
        if (k % 2 == 0) total += 2 * here, even += weight * here, odd += weight * (below - above);
        if (k == n) jn = here;
        above = here, here = below;
        T scale = fabs(here) > HUGE ? 1 / HUGE : 1;
        above *= scale, here *= scale, total *= scale, jn *= scale, even *= scale, odd *= scale;
    }
    total += here;
    return (Orders){here / total, above / total, (n == 0 ? here : jn) / total, even / total, odd / total};
}

// From orders 0 and 1 up to `n`. That is stable for Y, and for J while the order is below the argument.
static T recur_upward(int n, bool is_y, T x, T below, T here) {
    for (int k = 1; k < n && !(is_y && here == -INFINITY); k++) {
        T above = (T)2 * k / x * here - below;
        below = here, here = above;
    }
    return n == 0 ? below : here;
}

FUNCTION(jn, int n, T x) {
    if (n < 0 || x != x) return NAN;
    T size = fabs(x), result = 1;
    if (size < TINY || (n > 1500 && n > 3 * size)) {
        for (int k = 1; k <= n && result != 0; k++) result *= size < TINY ? size / (2 * k) : 0;
    } else if (size >= LARGE && n < size) {
        result = recur_upward(n, false, size, oscillating(0, false, size), oscillating(1, false, size));
    } else {
        result = miller(n, size).jn;
    }
    return n % 2 == 1 && __builtin_signbit(x) ? -result : result;
}

FUNCTION(yn, int n, T x) {
    if (n < 0 || !(x >= 0)) return NAN;
    if (x == 0) return -INFINITY;
    if (x >= LARGE) return recur_upward(n, true, x, oscillating(0, true, x), oscillating(1, true, x));
    Orders j = x < TINY ? (Orders){.j0 = 1} : miller(0, x);
    T logarithm = log(x) + (EULER - LOG_2);
    return recur_upward(n, true, x, 2 / PI * (logarithm * j.j0 - 2 * j.even), 2 / PI * (logarithm * j.j1 - j.j0 / x + j.odd));
}

FUNCTION(j0, T x) { return jn_of(0, x); }
FUNCTION(j1, T x) { return jn_of(1, x); }
FUNCTION(y0, T x) { return yn_of(0, x); }
FUNCTION(y1, T x) { return yn_of(1, x); }

// I of order 0 or 1, for an argument that is not negative.
static T modified(int order, T x) {
    T sum = 1;
    if (x < LARGE) {
        for (int k = 2 * LARGE; k > 0; k--) sum = 1 + sum * (x / 2) / k * (x / 2) / (k + order);
        return order == 0 ? sum : sum * (x / 2);
    }
    for (int k = LARGE; k > 0; k--) sum = 1 - sum * hankel_ratio(order, k, x);
    // The exponential alone would overflow before the result does.
    T root = exp(x / 2);
    return root == INFINITY ? root : root * (sum / sqrt(2 * PI * x)) * root;
}

FUNCTION(cyl_bessel_i0, T x) { return modified(0, fabs(x)); }
FUNCTION(cyl_bessel_i1, T x) { return copysign(modified(1, fabs(x)), x); }

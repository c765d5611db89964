// The relatives of the error function, and the lengths of vectors.

#include "maths.h"

#define ROOT_PI ((T)1.77245385090551602730)
#define ROOT_HALF ((T)0.70710678118654752440)
// What rounding `ROOT_HALF` leaves out.
#define ROOT_HALF_REST BY_WIDTH(1.21016175e-8f, -4.8336466567264565e-17)

// exp(x^2) * erfc(x). Where erfc would underflow, its asymptotic series has converged.
FUNCTION(erfcx, T x) {
    if (x < -27) return INFINITY;
    if (x < BY_WIDTH(6, 25)) {
        T square = x * x, scaled = exp(square) * erfc(x);
        return scaled == INFINITY ? scaled : scaled + scaled * fma(x, x, -square);
    }
    T sum = 1, ratio = HALF / (x * x);
    for (int k = 15; k > 0; k -= 2) sum = 1 - k * ratio * sum;
    return sum / ROOT_PI / x;
}

// Newton's method on erf, for y from -1/2 to 1/2.
static T invert_middle(T y) {
    T x = y * (ROOT_PI / 2);
    if (fabs(y) < BY_WIDTH(0x1p-13f, 0x1p-27)) return x;
    for (int i = 0; i < 5; i++) x -= (erf(x) - y) * (ROOT_PI / 2) * exp(x * x);
    return x;
}

// Newton's method on the logarithm of erfc, which is nearly a parabola, for y up to 1/2.
static T invert_tail(T y) {
    // One comparison may take a subnormal number for zero where the next does not.
    if (!(y > 0)) return y >= 0 ? INFINITY : NAN;
    T target = log(y), x = sqrt(-target);
    for (int i = 0; i < 6; i++) {
        T scaled = erfcx_of(x);
        x += (log(scaled) - fma(x, x, target)) * (ROOT_PI / 2) * scaled;
    }
    return x;
}

FUNCTION(erfinv, T y) { return fabs(y) <= HALF ? invert_middle(y) : copysign(invert_tail(1 - fabs(y)), y); }

FUNCTION(erfcinv, T y) {
    if (y >= HALF && y <= 1 + HALF) return invert_middle(1 - y);
    return copysign(invert_tail(y < 1 ? y : 2 - y), 1 - y);
}

// Far down the tail erfc magnifies the error of its argument, so that is corrected to first order.
FUNCTION(normcdf, T x) {
    T t = -x * ROOT_HALF, half = erfc(t) / 2;
    if (!(t > 1 && t < 30)) return half;
    return half * (1 - 2 * t * (fma(-x, ROOT_HALF, -t) - x * ROOT_HALF_REST));
}

FUNCTION(normcdfinv, T y) { return 0 - erfcinv_of(2 * y) * (2 * ROOT_HALF); }

FUNCTION(rcbrt, T x) { return 1 / cbrt(x); }
FUNCTION(rhypot, T x, T y) { return 1 / hypot(x, y); }

// An infinite lane wins over a NaN.
INLINE T length(int count, const T *lanes) {
    T largest = 0, sum = 0;
    for (int i = 0; i < count; i++) largest = fmax(largest, fabs(lanes[i]));
    T scale = scale_for_squares(largest);
    for (int i = 0; i < count; i++) sum += (lanes[i] * scale) * (lanes[i] * scale);
    return largest == INFINITY ? largest : sqrt(sum) / scale;
}

FUNCTION(norm, int count, const T *lanes) { return length(count, lanes); }
FUNCTION(norm3d, T x, T y, T z) { return length(3, (T[]){x, y, z}); }
FUNCTION(norm4d, T x, T y, T z, T w) { return length(4, (T[]){x, y, z, w}); }
FUNCTION(rnorm, int count, const T *lanes) { return 1 / length(count, lanes); }
FUNCTION(rnorm3d, T x, T y, T z) { return 1 / norm3d_of(x, y, z); }
FUNCTION(rnorm4d, T x, T y, T z, T w) { return 1 / norm4d_of(x, y, z, w); }

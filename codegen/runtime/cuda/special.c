// The relatives of the error function, and the lengths of vectors.

#include "maths.h"

#define ROOT_PI 1.77245385090551602730
#define ROOT_HALF 0.70710678118654752440
// What rounding `ROOT_HALF` to a double leaves out.
#define ROOT_HALF_REST -4.8336466567264565e-17

// exp(x^2) * erfc(x). Where erfc would underflow, its asymptotic series has converged.
FUNCTION(erfcx, double x) {
    if (x < -27) return INFINITY;
    if (x < 25) {
        double square = x * x, scaled = exp(square) * erfc(x);
        return scaled == INFINITY ? scaled : scaled + scaled * fma(x, x, -square);
    }
    double sum = 1, ratio = 0.5 / (x * x);
    for (int k = 15; k > 0; k -= 2) sum = 1 - k * ratio * sum;
    return sum / ROOT_PI / x;
}

// Newton's method on erf, for y from -1/2 to 1/2.
static double invert_middle(double y) {
    double x = y * (ROOT_PI / 2);
    for (int i = 0; i < 5; i++) x -= (erf(x) - y) * (ROOT_PI / 2) * exp(x * x);
    return x;
}

// Newton's method on the logarithm of erfc, which is nearly a parabola, for y up to 1/2.
static double invert_tail(double y) {
    if (!(y > 0)) return y == 0 ? INFINITY : NAN;
    double target = log(y), x = sqrt(-target);
    for (int i = 0; i < 6; i++) {
        double scaled = erfcx_of(x);
        x += (log(scaled) - fma(x, x, target)) * (ROOT_PI / 2) * scaled;
    }
    return x;
}

FUNCTION(erfinv, double y) { return fabs(y) <= 0.5 ? invert_middle(y) : __builtin_copysign(invert_tail(1 - fabs(y)), y); }

FUNCTION(erfcinv, double y) { return y < 0.5 ? invert_tail(y) : erfinv_of(1 - y); }

// Far down the tail erfc magnifies the error of its argument, so that is corrected to first order.
FUNCTION(normcdf, double x) {
    double t = -x * ROOT_HALF, half = erfc(t) / 2;
    if (!(t > 1 && t < 30)) return half;
    return half - half * 2 * t * (fma(-x, ROOT_HALF, -t) - x * ROOT_HALF_REST);
}

FUNCTION(normcdfinv, double y) { return 0 - erfcinv_of(2 * y) * (2 * ROOT_HALF); }

FUNCTION(rcbrt, double x) { return 1 / cbrt(x); }
FUNCTION(rhypot, double x, double y) { return 1 / hypot(x, y); }
FUNCTION(norm3d, double x, double y, double z) { return hypot(hypot(x, y), z); }
FUNCTION(norm4d, double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
FUNCTION(rnorm3d, double x, double y, double z) { return 1 / norm3d_of(x, y, z); }
FUNCTION(rnorm4d, double x, double y, double z, double w) { return 1 / norm4d_of(x, y, z, w); }

#define NORMS(suffix, type)                                                                                            \
    DEFINE("maths.norm." #suffix, double, norm_##suffix, int count, const type *lanes) {                               \
        double length = 0;                                                                                             \
        for (int i = 0; i < count; i++) length = hypot(length, lanes[i]);                                              \
        return length;                                                                                                 \
    }                                                                                                                  \
    DEFINE("maths.rnorm." #suffix, double, rnorm_##suffix, int count, const type *lanes) {                             \
        return 1 / norm_##suffix(count, lanes);                                                                        \
    }
NORMS(f32, float)
NORMS(f64, double)

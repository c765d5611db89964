// `complex.h`, with the values that Annex G of the C standard gives for zeros, infinities and NaNs.

#include "maths.h"

typedef typeof(__builtin_complex((T)0, (T)0)) Complex;

// Past this, e^-x is negligible beside e^x.
#define LARGE 20

INLINE Complex make(T real, T imaginary) { return __builtin_complex(real, imaginary); }
INLINE Complex times_i(Complex z) { return make(-__imag__ z, __real__ z); }

// `share * e^x * z`. The exponential alone would overflow before the result does.
INLINE Complex grown(T share, T x, Complex z) {
    bool is_split = x > LARGE;
    T power = exp(is_split ? x / 2 : x), rest = is_split ? share * power : share;
    return make(power * __real__ z * rest, power * __imag__ z * rest);
}

T F(cabs)(Complex z) { return hypot(__real__ z, __imag__ z); }
T F(carg)(Complex z) { return atan2(__imag__ z, __real__ z); }

Complex F(clog)(Complex z) {
    T x = fabs(__real__ z), y = fabs(__imag__ z), larger = x > y ? x : y, smaller = x > y ? y : x;
    // Near the unit circle, the modulus would be rounded to about 1.
    if (larger > HALF && larger < 2) return make(log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, F(carg)(z));
    T scale = larger > 4 ? HALF : 1;
    return make(log(hypot(x * scale, y * scale)) + (larger > 4 ? LOG_2 : 0), F(carg)(z));
}

Complex F(cexp)(Complex z) {
    T x = __real__ z, y = __imag__ z;
    if (!is_finite(y)) return x == -INFINITY ? make(0, copysign(0, y)) : make(x == INFINITY ? x : NAN, NAN);
    Complex result = grown(1, x, make(cos(y), sin(y)));
    return make(__real__ result, y == 0 ? y : __imag__ result);
}

Complex F(cpow)(Complex z, Complex power) {
    if (power == 0) return 1;
    return z == 0 && __real__ power > 0 ? 0 : F(cexp)(power * F(clog)(z));
}

// The larger part is found first, since the other would cancel.
Complex F(csqrt)(Complex z) {
    T x = __real__ z, y = __imag__ z;
    if (fabs(y) == INFINITY) return make(INFINITY, y);
    T scale = scale_for_squares(fmax(fabs(x), fabs(y)));
    T larger = sqrt((fabs(x * scale) + hypot(x * scale, y * scale)) / 2) / sqrt(scale);
    T smaller = larger == 0 ? 0 : fabs(y) / (2 * larger);
    return make(x < 0 ? smaller : larger, copysign(x < 0 ? larger : smaller, y));
}

// cosh(x) and sinh(x), times the two parts of `z`.
INLINE Complex hyperbolic(T x, Complex z) {
    if (fabs(x) > LARGE) return grown(HALF, fabs(x), make(__real__ z, copysign(1, x) * __imag__ z));
    return make(cosh(x) * __real__ z, sinh(x) * __imag__ z);
}

Complex F(csinh)(Complex z) {
    T x = __real__ z, y = __imag__ z;
    if (!is_finite(y)) return make(x == 0 || fabs(x) == INFINITY ? x : NAN, NAN);
    Complex swapped = hyperbolic(x, make(sin(y), cos(y)));
    return make(__imag__ swapped, y == 0 ? y : __real__ swapped);
}

Complex F(ccosh)(Complex z) {
    T x = __real__ z, y = __imag__ z;
    if (!is_finite(y)) return make(fabs(x) == INFINITY ? INFINITY : NAN, x == 0 ? 0 : NAN);
    Complex result = hyperbolic(x, make(cos(y), sin(y)));
    return make(__real__ result, y == 0 ? copysign(1, x) * y : __imag__ result);
}

// Kahan's form.
Complex F(ctanh)(Complex z) {
    T x = __real__ z, y = __imag__ z;
    if (!is_finite(y)) return fabs(x) == INFINITY ? make(copysign(1, x), copysign(0, y)) : make(x == 0 ? x : NAN, NAN);
    T t = tan(y), b = 1 + t * t;
    if (fabs(x) > LARGE) return make(copysign(1, x), 4 * t / b * exp(-2 * fabs(x)));
    T s = sinh(x), divisor = 1 + b * s * s;
    return make(b * cosh(x) * s / divisor, y == 0 ? y : t / divisor);
}

Complex F(csin)(Complex z) { return -times_i(F(csinh)(times_i(z))); }
Complex F(ccos)(Complex z) { return F(ccosh)(times_i(z)); }
Complex F(ctan)(Complex z) { return -times_i(F(ctanh)(times_i(z))); }

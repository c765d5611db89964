// `complex.h`, by the textbook formulas. Infinite and NaN arguments get what those give, and not the values of Annex G.

#include "../runtime.h"

#define FUNCTIONS(T, f)                                                                                                \
    T cabs##f(_Complex T z) { return __builtin_hypot##f(__real__ z, __imag__ z); }                                     \
    T carg##f(_Complex T z) { return __builtin_atan2##f(__imag__ z, __real__ z); }                                     \
    _Complex T clog##f(_Complex T z) { return __builtin_complex(__builtin_log##f(cabs##f(z)), carg##f(z)); }           \
    _Complex T cexp##f(_Complex T z) {                                                                                 \
        T size = __builtin_exp##f(__real__ z), angle = __imag__ z;                                                     \
        return __builtin_complex(size * __builtin_cos##f(angle), angle == 0 ? angle : size * __builtin_sin##f(angle)); \
    }                                                                                                                  \
    _Complex T cpow##f(_Complex T z, _Complex T power) {                                                               \
        if (z == 0) return power == 0 ? 1 : 0;                                                                         \
        return cexp##f(power * clog##f(z));                                                                            \
    }                                                                                                                  \
    /* The larger part is found first, since the other would cancel. */                                                \
    _Complex T csqrt##f(_Complex T z) {                                                                                \
        T x = __real__ z, y = __imag__ z, larger = __builtin_sqrt##f(__builtin_fabs##f(x) / 2 + cabs##f(z) / 2);       \
        T smaller = larger == 0 ? 0 : __builtin_fabs##f(y) / (2 * larger);                                             \
        return __builtin_complex(x < 0 ? smaller : larger, __builtin_copysign##f(x < 0 ? larger : smaller, y));        \
    }                                                                                                                  \
    _Complex T csinh##f(_Complex T z) {                                                                                \
        T x = __real__ z, y = __imag__ z;                                                                              \
        return __builtin_complex(__builtin_sinh##f(x) * __builtin_cos##f(y),                                           \
                                 __builtin_cosh##f(x) * __builtin_sin##f(y));                                          \
    }                                                                                                                  \
    _Complex T ccosh##f(_Complex T z) {                                                                                \
        T x = __real__ z, y = __imag__ z;                                                                              \
        return __builtin_complex(__builtin_cosh##f(x) * __builtin_cos##f(y),                                           \
                                 __builtin_sinh##f(x) * __builtin_sin##f(y));                                          \
    }                                                                                                                  \
    /* Kahan's form. Past 20 the hyperbolic functions would only overflow. */                                          \
    _Complex T ctanh##f(_Complex T z) {                                                                                \
        T x = __real__ z > 20 ? 20 : __real__ z < -20 ? -20 : __real__ z, t = __builtin_tan##f(__imag__ z);            \
        T s = __builtin_sinh##f(x), b = 1 + t * t, divisor = 1 + b * s * s;                                            \
        return __builtin_complex(b * __builtin_cosh##f(x) * s / divisor, t / divisor);                                 \
    }                                                                                                                  \
    static _Complex T times_i##f(_Complex T z) { return __builtin_complex(-__imag__ z, __real__ z); }                  \
    _Complex T csin##f(_Complex T z) { return -times_i##f(csinh##f(times_i##f(z))); }                                  \
    _Complex T ccos##f(_Complex T z) { return ccosh##f(times_i##f(z)); }                                               \
    _Complex T ctan##f(_Complex T z) { return -times_i##f(ctanh##f(times_i##f(z))); }

FUNCTIONS(float, f)
FUNCTIONS(double, )

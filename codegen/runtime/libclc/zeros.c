// Results at and near zero, whose signs C and OpenCL define.

#include "mended.h"

OPENCL T sinpi(T), cospi(T), tanpi(T);

OPENCL T mended_sinpi(T x) {
    T sine = sinpi(x);
    return sine == 0 ? copysign(0, x) : sine;
}

OPENCL T mended_cospi(T x) {
    T cosine = cospi(x);
    return cosine == 0 ? 0 : cosine;
}

// At a whole number it has the sign of `sinpi(x) / cospi(x)`.
OPENCL T mended_tanpi(T x) {
    T tangent = tanpi(x), half = x / 2;
    return tangent == 0 ? copysign(0, floor(half) == half ? x : -x) : tangent;
}

#if FLOAT_BITS == 64
#define KEEPS_ZERO(name)                                                                                               \
    OPENCL T name(T);                                                                                                  \
    OPENCL T mended_##name(T x) {                                                                                      \
        T result = name(x);                                                                                            \
        return x == 0 ? copysign(0, x) : result;                                                                       \
    }
KEEPS_ZERO(asin)
KEEPS_ZERO(asinpi)
KEEPS_ZERO(atan)
KEEPS_ZERO(atanpi)
KEEPS_ZERO(expm1)
KEEPS_ZERO(sin)
KEEPS_ZERO(tan)

// libclc adds a fraction of `x` to it, which may be flushed. The slope is 2 over the root of pi.
OPENCL T erf(T);
OPENCL T mended_erf(T x) { return fabs(x) < 0x1p-60 ? x * 1.12837916709551257390 : erf(x); }
#endif

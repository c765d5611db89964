// The angle of a tiny vector. libclc reads a subnormal lane by its bits, and then divides by what may count as zero.

#include "mended.h"

OPENCL T mended_ldexp(T, int);

#define ANGLE(name)                                                                                                    \
    OPENCL T name(T, T);                                                                                               \
    OPENCL T mended_##name(T y, T x) {                                                                                 \
        if (fabs(x) < BY_WIDTH(0x1p-60f, 0x1p-900) && fabs(y) < BY_WIDTH(0x1p-60f, 0x1p-900)) {                        \
            x = mended_ldexp(x, BIAS / 2), y = mended_ldexp(y, BIAS / 2);                                              \
        }                                                                                                              \
        return name(y, x);                                                                                             \
    }
ANGLE(atan2)
ANGLE(atan2pi)

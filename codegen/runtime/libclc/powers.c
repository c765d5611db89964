// Powers and roots, at the ends of their range.

#include "mended.h"

OPENCL T pow(T, T), powr(T, T), pown(T, int), rootn(T, int);

// libclc flushes a result that is just above the least normal number, which only these two roots can be.
OPENCL T mended_rootn(T x, int n) { return n == 1 ? x : n == -1 ? 1 / x : rootn(x, n); }

#if FLOAT_BITS == 64
// libclc converts `y * log(x)` to an `int`. Where this is false, that is under 2^21. Where it is true, it is over 1,000.
INLINE bool is_out_of_range(T x, T y) {
    T size = fabs(x) > 2 ? 2 : fabs(x);
    return to_bits(size) != 0 && is_finite(x) && is_finite(y) && fabs(y) * fabs(size - 1) > 1600;
}

// A power of 1 or -1 still gives the sign, or the NaN.
#define POWER(name, Exponent)                                                                                          \
    OPENCL T mended_##name(T x, Exponent y) {                                                                          \
        bool saturates = is_out_of_range(x, y);                                                                        \
        T power = name(saturates ? copysign(1, x) : x, y);                                                             \
        return saturates ? power * ((fabs(x) > 1) == (y > 0) ? INFINITY : 0) : power;                                  \
    }
POWER(pow, T)
POWER(powr, T)
POWER(pown, int)
#endif

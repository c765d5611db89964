// For the files in `elementary`, `maths` and `soft_float`, which are compiled with `float` for `T`, and with `double`.
#pragma once

#include "runtime.h"

#if FLOAT_BITS == 32
typedef float T;
typedef u32 Bits;
typedef int SignedBits;
#define BY_WIDTH(for_float, for_double) (for_float)
#define F(name) name##f
#define WIDTH_SUFFIX ".f32"
#else
typedef double T;
typedef u64 Bits;
typedef long long SignedBits;
#define BY_WIDTH(for_float, for_double) (for_double)
#define F(name) name
#define WIDTH_SUFFIX ".f64"
#endif

// A double among floats would keep a function from the devices that have none.
#pragma clang diagnostic error "-Wdouble-promotion"

#define INLINE static inline __attribute__((always_inline))

#define fabs __builtin_elementwise_abs
#define copysign F(__builtin_copysign)
#define floor F(__builtin_floor)
#define fma F(__builtin_fma)
#define sqrt F(__builtin_sqrt)
#define INFINITY F(__builtin_inf)()
#define NAN F(__builtin_nan)("")

enum { FRACTION_BITS = BY_WIDTH(23, 52), TOP_EXPONENT = BY_WIDTH(255, 2047), BIAS = TOP_EXPONENT / 2 };
#define HIDDEN_BIT ((Bits)1 << FRACTION_BITS)
#define SIGN_BIT ((Bits)1 << (FLOAT_BITS - 1))
#define INFINITY_BITS (SIGN_BIT - HIDDEN_BIT)

INLINE Bits to_bits(T x) { return __builtin_bit_cast(Bits, x); }
INLINE T from_bits(Bits bits) { return __builtin_bit_cast(T, bits); }
INLINE bool is_finite(T x) { return fabs(x) < INFINITY; }

// A power of two that brings the largest of some numbers to where no square that matters overflows or underflows.
INLINE T scale_for_squares(T largest) {
    if (largest < BY_WIDTH(0x1p-36f, 0x1p-450)) return BY_WIDTH(0x1p90f, 0x1p600);
    return largest > BY_WIDTH(0x1p54f, 0x1p450) ? BY_WIDTH(0x1p-90f, 0x1p-600) : 1;
}

// The helpers of compiler-rt and libgcc. Each is one operation of the IR, which the compiler lowers at any width.

#include "../runtime.h"

#define ARITHMETIC(mode, S, U)                                                                                         \
    S __mul##mode##3(S x, S y) { return (U)x * y; }                                                                    \
    S __div##mode##3(S x, S y) { return x / y; }                                                                       \
    S __mod##mode##3(S x, S y) { return x % y; }                                                                       \
    U __udiv##mode##3(U x, U y) { return x / y; }                                                                      \
    U __umod##mode##3(U x, U y) { return x % y; }                                                                      \
    U __udivmod##mode##4(U x, U y, U *remainder) {                                                                     \
        if (remainder != NULL) *remainder = x % y;                                                                     \
        return x / y;                                                                                                  \
    }                                                                                                                  \
    S __mulo##mode##4(S x, S y, int *overflows) {                                                                      \
        *overflows = __builtin_mul_overflow(x, y, &x);                                                                 \
        return x;                                                                                                      \
    }                                                                                                                  \
    S __ashl##mode##3(S x, int by) { return (U)x << by; }                                                              \
    S __ashr##mode##3(S x, int by) { return x >> by; }                                                                 \
    S __lshr##mode##3(S x, int by) { return (U)x >> by; }                                                              \
    int __clz##mode##2(U x) { return __builtin_clzg(x); }                                                              \
    int __ctz##mode##2(U x) { return __builtin_ctzg(x); }                                                              \
    int __popcount##mode##2(U x) { return __builtin_popcountg(x); }                                                    \
    int __parity##mode##2(U x) { return __builtin_popcountg(x) & 1; }                                                  \
    CONVERSIONS(mode, S, U, sf, float)                                                                                 \
    CONVERSIONS(mode, S, U, df, double)

#define CONVERSIONS(mode, S, U, float_mode, F)                                                                         \
    F __float##mode##float_mode(S x) { return x; }                                                                     \
    F __floatun##mode##float_mode(U x) { return x; }                                                                   \
    S __fix##float_mode##mode(F x) { return x; }                                                                       \
    U __fixuns##float_mode##mode(F x) { return x; }

ARITHMETIC(si, int, u32)
ARITHMETIC(di, long long, u64)
#ifdef __SIZEOF_INT128__
ARITHMETIC(ti, __int128, unsigned __int128)
#endif

u32 __bswapsi2(u32 x) { return __builtin_bswap32(x); }
u64 __bswapdi2(u64 x) { return __builtin_bswap64(x); }
float __powisf2(float x, int power) { return __builtin_powif(x, power); }
double __powidf2(double x, int power) { return __builtin_powi(x, power); }

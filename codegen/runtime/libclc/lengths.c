// libclc scales a vector only once all of its squares underflow. A device may flush one that still matters before that.

#include "mended.h"

#define FOR_LANES(count)                                                                                               \
    typedef T Vector##count __attribute__((ext_vector_type(count)));                                                   \
    OPENCL T length(Vector##count);                                                                                    \
    OPENCL Vector##count normalize(Vector##count);                                                                     \
    INLINE OPENCL T scale_of(Vector##count x) {                                                                        \
        T largest = 0;                                                                                                 \
        _Pragma("unroll") for (int i = 0; i < count; i++) largest = fabs(x[i]) > largest ? fabs(x[i]) : largest;       \
        return scale_for_squares(largest);                                                                             \
    }                                                                                                                  \
    OPENCL T mended_length(Vector##count x) { return length(x * scale_of(x)) / scale_of(x); }                          \
    OPENCL Vector##count mended_normalize(Vector##count x) { return normalize(x * scale_of(x)); }
FOR_LANES(2)
FOR_LANES(3)
FOR_LANES(4)

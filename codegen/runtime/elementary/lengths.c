// The lengths and directions of vectors. A cold path scales a vector whose squares would overflow or underflow.

#include "elementary.h"

typedef T Vector __attribute__((ext_vector_type(4)));

INLINE T sum_of_squares(Vector x, int count) {
    T sum = x[0] * x[0];
    UNROLLED for (int i = 1; i < count; i++) sum = multiply_add(x[i], x[i], sum);
    return sum;
}

INLINE bool is_moderate(T sum) { return (sum >= (T)0x1p-90) & (sum <= (T)0x1p120); }

// It passes over a NaN.
INLINE T largest_magnitude(Vector x, int count) {
    T largest = 0;
    UNROLLED for (int i = 0; i < count; i++) largest = max(largest, fabs(x[i]));
    return largest;
}

// An infinite lane wins over a NaN.
INLINE T length(Vector x, int count) {
    T sum = sum_of_squares(x, count);
    if (RARELY(!is_moderate(sum))) {
        T largest = largest_magnitude(x, count);
        int exponent = moderate_exponent(largest);
        T result = root(sum_of_squares(x * power_of_two(-exponent), count)) * power_of_two(exponent);
        return largest == INFINITY ? largest : result;
    }
    return root(sum);
}

// As OpenCL defines it, a vector of zeros stays as it is, and one with infinities points along those.
INLINE Vector normalize(Vector x, int count) {
    T sum = sum_of_squares(x, count);
    if (RARELY(!is_moderate(sum))) {
        T scale = power_of_two(-moderate_exponent(largest_magnitude(x, count)));
        bool has_infinity = largest_magnitude(x, count) == INFINITY;
        UNROLLED for (int i = 0; i < count; i++) {
            x[i] = fabs(x[i]) == INFINITY ? copysign(1, x[i]) : x[i] * (has_infinity ? 0 : scale);
        }
        sum = at_least(sum_of_squares(x, count), (T)0x1p-120);
    }
    return x * inverse_root(sum);
}

FUNCTION(T, hypot, T x, T y) { return length((Vector){x, y}, 2); }

// The lanes past the count in a name are ignored.
FUNCTION(T, length1, Vector x) { return fabs(x[0]); }
FUNCTION(Vector, normalize1, Vector x) { return (Vector){fabs(x[0]) > 0 ? copysign(1, x[0]) : x[0]}; }

#define FOR_LANES(count)                                                                                               \
    FUNCTION(T, length##count, Vector x) { return length(x, count); }                                                  \
    FUNCTION(Vector, normalize##count, Vector x) { return normalize(x, count); }
FOR_LANES(2)
FOR_LANES(3)
FOR_LANES(4)

// Powers and roots, as exp(y log |x|). The exponential magnifies the error of its operand, so that is a `Pair`.

#include "exponentials.h"
#include "logarithms.h"

// log(m) = 2 atanh(s), where s = (m - 1) / (m + 1).
INLINE Pair log_of_mantissa(T mantissa) {
    T f = mantissa - 1;
    T inverse = rough_reciprocal(mantissa + 1);
    T first = FUSED ? f * inverse : upper_half(f * inverse);
    T f_high = FUSED ? f : upper_half(f);
    T remainder = multiply_add(-first, f_high, multiply_add(first, -2, f));
    if (!FUSED) remainder = mad(-first, f - f_high, remainder);
    Pair s = exact_sum(first, remainder * inverse);
#if FLOAT_BITS == 32
    T square = s.high * s.high;
    return exact_sum(2 * s.high, multiply_add(s.high * square, POLYNOMIAL(square, 2.0f / 3, ATANH_SERIES), 2 * s.low));
#else
    // A double's exponents are larger, so the cubic term needs a pair too.
    Pair square = exact_product(s.high, s.high);
    Pair cube = exact_product(square.high, s.high);
    T cube_low = multiply_add(3 * square.high, s.low, multiply_add(square.low, s.high, cube.low));
    Pair term = exact_product(cube.high, 2.0 / 3);
    T later_terms = cube.high * POLYNOMIAL(square.high, 0x1p-53 / 3, ATANH_SERIES);
    Pair sum = exact_sum(2 * s.high, term.high);
    return (Pair){sum.high, sum.low + term.low + multiply_add(cube_low, 2.0 / 3, 2 * s.low) + later_terms};
#endif
}

// Only for a finite operand that is not zero.
INLINE Pair log_of_magnitude(T x) {
    Factors factors = factors_of(from_bits(magnitude_of(x)));
    Pair rest = log_of_mantissa(factors.mantissa);
    Pair sum = exact_sum(factors.exponent * LN_2_HEAD, rest.high);
    return exact_sum(sum.high, multiply_add(factors.exponent, LN_2_TAIL, sum.low + rest.low));
}

INLINE Pair times(Pair x, T y) {
    Pair product = exact_product(x.high, y);
    return (Pair){product.high, multiply_add(x.low, y, product.low)};
}

INLINE Pair times_pair(Pair x, Pair y) {
    Pair product = times(x, y.high);
    return (Pair){product.high, multiply_add(x.high, y.low, product.low)};
}

// Whether the short path gives the power: the base is positive, and the product is finite and moderate.
INLINE bool is_ordinary(T x, Pair product) { return (x > 0) & (fabs(product.high) < -LEAST_EXPONENT); }

// |x|^y in any case, given the power that the short path found.
INLINE T power_of_magnitude(T x, T y, Pair product, T power) {
    T limit = (magnitude_of(x) > to_bits(1)) == (to_bits(y) < SIGN_BIT) ? INFINITY : 0;
    T other = (is_zero(y) | (magnitude_of(x) == to_bits(1))) ? 1 : (is_nan(x) | is_nan(y)) ? NAN : limit;
    // The parts of a huge exponent overflow.
    return fabs(product.high) < -LEAST_EXPONENT && fabs(y) < (T)0x1p100 ? power : other;
}

INLINE bool is_negative(T x) { return to_bits(x) >= SIGN_BIT; }

FUNCTION(T, pow, T x, T y) {
    Pair product = times(log_of_magnitude(x), y);
    T power = exp_of_pair(product);
    if (RARELY(!(is_ordinary(x, product) & (fabs(y) < (T)0x1p100)))) {
        bool is_whole = floor(y) == y;
        bool is_odd = is_whole & (floor(HALF * y) != HALF * y);
        bool is_complex = (to_bits(x) - SIGN_BIT - 1 < INFINITY_BITS - 1) & !is_whole;
        power = is_complex ? NAN : negated_if(is_negative(x) & is_odd, power_of_magnitude(x, y, product, power));
    }
    return power;
}

// It is defined only where exp(y log x) is.
FUNCTION(T, powr, T x, T y) {
    Pair product = times(log_of_magnitude(x), y);
    T power = exp_of_pair(product);
    if (RARELY(!(is_ordinary(x, product) & (fabs(y) < (T)0x1p100)))) {
        bool is_undefined = (to_bits(x) > SIGN_BIT) | (is_nan(product.high) & (is_zero(y) | (x == 1)));
        power = is_undefined ? NAN : power_of_magnitude(x, y, product, power);
    }
    return power;
}

FUNCTION(T, pown, T x, int n) {
    Pair logarithm = log_of_magnitude(x);
    Pair product = BY_WIDTH(times_pair(logarithm, exact_sum(n & -256, n & 255)), times(logarithm, n));
    T power = exp_of_pair(product);
    if (RARELY(!is_ordinary(x, product))) {
        power = negated_if(is_negative(x) & n, power_of_magnitude(x, n, product, power));
    }
    return power;
}

FUNCTION(T, rootn, T x, int n) {
    T inverse = reciprocal(n);
    Pair product = times_pair(log_of_magnitude(x), (Pair){inverse, residual(1, inverse, n) * inverse});
    T power = negated_if(is_negative(x) & n, power_of_magnitude(x, n, product, exp_of_pair(product)));
    return n == 0 || (to_bits(x) > SIGN_BIT && n % 2 == 0) ? NAN : power;
}

#if FLOAT_BITS == 32
// |x|^y for a constant `y` between -1 and 1 that is not 0. So small a factor keeps the error of the device's `log2`
// under 6 ULP of the result, and its `exp2` adds 5.
FUNCTION(T, pow_fraction, T x, T y) {
    Factors factors = factors_of(from_bits(magnitude_of(x)));
    T y_high = upper_half(y);
    Whole n = nearest_whole(factors.exponent, y_high);
    T rest = multiply_add(factors.exponent, y - y_high, multiply_add(factors.exponent, y_high, -n.value));
    T power = scaled(native_exp2(multiply_add(native_log2(factors.mantissa), y, rest)), n);
    if (RARELY(!((x > 0) & (x < INFINITY) & (x != 1)))) {
        T limit = x == 1 ? 1 : (fabs(x) > 1) == (y > 0) ? INFINITY : 0;
        power = is_nan(x) || (x < 0 && x > -INFINITY) ? NAN : limit;
    }
    return power;
}
#endif

// Newton's method, from the device's estimate.
FUNCTION(T, cbrt, T x) {
    Factors factors = factors_of(from_bits(magnitude_of(x)));
    Whole n = nearest_whole(factors.exponent, (T)1 / 3);
    T rest = multiply_add(n.value, -3, factors.exponent);
    T cube = factors.mantissa * (rest < 0 ? HALF : rest + 1);
    T root = (T)native_exp2(native_log2((float)cube) * (1.0f / 3));
    T slope = (T)native_recip((float)(root * root)) * ((T)1 / 3);
    if (FLOAT_BITS == 64) root = multiply_add(multiply_add(-root * root, root, cube), slope, root);
    Pair square = exact_product(root, root);
    root = multiply_add(multiply_add(-square.low, root, residual(cube, square.high, root)), slope, root);
    return is_finite(factors.exponent) ? copysign(scaled(root, n), x) : x;
}

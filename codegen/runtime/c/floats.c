// `strtod` and its kin, correctly rounded.

#include "decimal.h"

// A binary format: the bits of its fraction, and of its exponent.
typedef struct {
    int fraction, exponent;
} Format;

static u64 infinity(Format format) { return ((1ull << format.exponent) - 1) << format.fraction; }

// The bits of the float nearest to `digits × 2^exponent`. The lowest bit of `digits` also stands for any below it.
static u64 nearest(Format format, u64 digits, int exponent) {
    if (digits == 0) return 0;
    int shift = __builtin_clzll(digits), bias = (1 << (format.exponent - 1)) - 1;
    int biased = exponent + 63 - shift + bias, dropped = 63 - format.fraction + (biased < 1 ? 1 - biased : 0);
    digits <<= shift;
    u64 bits = 0, rest = 1;
    if (biased > 2 * bias) {
        bits = infinity(format);
    } else if (dropped <= 64) {
        bits = digits >> 1 >> (dropped - 1), rest = digits << (64 - dropped);
        bits += (rest | (bits & 1)) > 1ull << 63;
        // The leading bit adds the last 1 to the exponent, and a carry from the rounding adds another.
        if (biased > 1) bits += (u64)(biased - 1) << format.fraction;
    }
    if (bits == infinity(format) || (bits >> format.fraction == 0 && rest != 0)) errno = ERANGE;
    return bits;
}

// Reads an exponent such as `e-12`, if one is there.
static int read_exponent(const char **at, char letter) {
    const char *next = *at;
    if ((*next++ | 32) != letter) return 0;
    bool is_negative = *next == '-';
    next += is_negative || *next == '+';
    int value = 0;
    for (; IS_DIGIT(*next); *at = ++next)
        if (value < 100000000) value = 10 * value + *next - '0';
    return is_negative ? -value : value;
}

static bool starts_number(const char *at, u32 base) { return digit_of(at[*at == '.']) < base; }

static u64 read_hexadecimal(Format format, const char **at) {
    u64 digits = 0;
    int exponent = 0;
    for (bool is_past_point = false; digit_of(**at) < 16 || (**at == '.' && !is_past_point); ++*at) {
        if (**at == '.') {
            is_past_point = true;
        } else if (digits >> 60 == 0) {
            digits = digits << 4 | digit_of(**at);
            exponent -= 4 * is_past_point;
        } else {
            digits |= **at != '0';
            exponent += 4 * !is_past_point;
        }
    }
    return nearest(format, digits, exponent + read_exponent(at, 'p'));
}

static u64 read_decimal(Format format, const char **at) {
    Decimal number;
    number.count = number.exponent = 0;
    int length = 0;
    bool has_more = false;
    for (bool is_past_point = false; IS_DIGIT(**at) || (**at == '.' && !is_past_point); ++*at) {
        if (**at == '.') {
            is_past_point = true;
        } else if (length < MOST_DIGITS) {
            multiply_add(&number, 10, **at - '0');
            length += number.count > 0;
            number.exponent -= is_past_point;
        } else {
            has_more |= **at != '0';
            number.exponent += !is_past_point;
        }
    }
    number.exponent += read_exponent(at, 'e');
    int place = highest_place(&number);
    // These are beyond every format.
    if (place > 310 || place < -330) return nearest(format, 1, place > 0 ? 2000 : -2000);

    // log2(10) is about 1701 / 512, so this leaves from 57 to 63 bits before the point.
    int exponent = (place * 1701 >> 9) - 57;
    scale_by_power_of_two(&number, -exponent);
    u64 digits = 0;
    for (place = highest_place(&number); place >= 0; place--) digits = 10 * digits + digit_at(&number, place);
    return nearest(format, digits | has_more | has_digits_below(&number, 0), exponent);
}

static bool skip(const char **at, const char *word, size_t length) {
    bool is_there = strncasecmp(*at, word, length) == 0;
    if (is_there) *at += length;
    return is_there;
}

__attribute__((noinline)) static u64 parse(Format format, const char *text, char **end) {
    const char *at = text;
    while (IS_SPACE(*at)) at++;
    u64 sign = *at == '-', bits = 0;
    at += sign || *at == '+';
    if (at[0] == '0' && (at[1] | 32) == 'x' && starts_number(at + 2, 16)) {
        at += 2;
        bits = read_hexadecimal(format, &at);
    } else if (starts_number(at, 10)) {
        bits = read_decimal(format, &at);
    } else if (skip(&at, "inf", 3)) {
        skip(&at, "inity", 5);
        bits = infinity(format);
    } else if (skip(&at, "nan", 3)) {
        size_t length = *at == '(';
        while (length > 0 && (digit_of(at[length]) < 36 || at[length] == '_')) length++;
        if (length > 0 && at[length] == ')') at += length + 1;
        bits = infinity(format) | 1ull << (format.fraction - 1);
    } else {
        at = text, sign = 0;
    }
    if (end != NULL) *end = (char *)at;
    return bits | sign << (format.fraction + format.exponent);
}

double strtod(const char *text, char **end) { return __builtin_bit_cast(double, parse((Format){52, 11}, text, end)); }

float strtof(const char *text, char **end) { return __builtin_bit_cast(float, (u32)parse((Format){23, 8}, text, end)); }

double atof(const char *text) { return strtod(text, NULL); }

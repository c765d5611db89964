// `strtol` and its kin, and the other functions of `stdlib.h` on integers.

#include "../runtime.h"

static bool has_prefix(const char *at, char letter, u32 base) {
    return at[0] == '0' && (at[1] | 32) == letter && digit_of(at[2]) < base;
}

// `most` is the greatest value of the result's type. Only C23 reads `0b101` as a binary number.
static u64 parse(const char *text, char **end, u32 base, u64 most, bool is_signed, bool is_c23) {
    if (base == 1 || base > 36) {
        errno = EINVAL;
        return 0;
    }
    const char *at = text;
    while (IS_SPACE(*at)) at++;
    bool is_negative = *at == '-';
    at += is_negative || *at == '+';
    if ((base == 0 || base == 16) && has_prefix(at, 'x', 16)) {
        base = 16, at += 2;
    } else if (is_c23 && (base == 0 || base == 2) && has_prefix(at, 'b', 2)) {
        base = 2, at += 2;
    } else if (base == 0) {
        base = *at == '0' ? 8 : 10;
    }

    u64 value = 0, limit = most + (is_signed && is_negative), most_before_digit = limit / base;
    bool has_digits = false, overflows = false;
    for (u32 digit; (digit = digit_of(*at)) < base; at++) {
        overflows |= value > most_before_digit || digit > limit - value * base;
        value = value * base + digit;
        has_digits = true;
    }
    if (end != NULL) *end = (char *)(has_digits ? at : text);
    if (overflows) {
        errno = ERANGE;
        return limit;
    }
    return is_negative ? -value : value;
}

#define PARSER(name, type, most, is_signed)                                                                            \
    type name(const char *text, char **end, int base) { return parse(text, end, base, most, is_signed, false); }       \
    type __isoc23_##name(const char *text, char **end, int base) {                                                     \
        return parse(text, end, base, most, is_signed, true);                                                          \
    }

PARSER(strtol, long, __LONG_MAX__, true)
PARSER(strtoll, long long, __LONG_LONG_MAX__, true)
PARSER(strtoimax, long long, __LONG_LONG_MAX__, true)
PARSER(strtoul, unsigned long, ~0ul, false)
PARSER(strtoull, u64, ~0ull, false)
PARSER(strtoumax, u64, ~0ull, false)

int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

#define DIVISION(name, type)                                                                                           \
    struct name##_t { type quot, rem; } name(type x, type y) { return (struct name##_t){x / y, x % y}; }

DIVISION(div, int)
DIVISION(ldiv, long)
DIVISION(lldiv, long long)

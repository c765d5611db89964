// `sscanf`. `long double`, wide characters and numbered arguments are panics.

#include "arguments.h"

enum { END_OF_INPUT = -1 };

static const char *past_spaces(const char *at) {
    while (IS_SPACE(*at)) at++;
    return at;
}

// `set` is just past a `[`. A `]` that comes first is a member.
static const char *end_of_set(const char *set) { return strchr(set + (*set == '^') + 1, ']'); }

static bool is_in_set(const char *set, u8 c) {
    const char *end = end_of_set(set);
    bool is_negated = *set == '^', is_listed = false;
    for (set += is_negated; set < end; set++) {
        u8 first = *set;
        if (set[1] == '-' && set + 2 < end) set += 2;
        is_listed |= IS_IN(c, first, (u8)*set);
    }
    return is_listed != is_negated;
}

// These two give how many characters they read, and store nothing if `to` is null.
static size_t scan_text(const char *at, const char *conversion, size_t width, char *to) {
    char kind = *conversion;
    if (width == 0) width = kind == 'c' ? 1 : SIZE_MAX;
    size_t length = 0;
    for (; length < width && at[length] != 0; length++) {
        if ((kind == 's' && IS_SPACE(at[length])) || (kind == '[' && !is_in_set(conversion + 1, at[length]))) break;
        if (to != NULL) to[length] = at[length];
    }
    if (to != NULL && kind != 'c' && length > 0) to[length] = 0;
    return length;
}

static size_t scan_number(const char *at, char kind, size_t width, u32 size, bool is_long, void *to) {
    char limited[128], *end;
    if (width > 0 && width < sizeof limited) {
        size_t length = strnlen(at, width);
        __builtin_memcpy(limited, at, length);
        limited[length] = 0;
        at = limited;
    }
    u64 bits;
    if (kind == 'a' || IS_IN(kind, 'e', 'g')) {
        bits = is_long ? __builtin_bit_cast(u64, strtod(at, &end)) : __builtin_bit_cast(u32, strtof(at, &end));
        size = is_long ? sizeof(double) : sizeof(float);
    } else if (kind == 'd' || kind == 'i') {
        bits = strtoll(at, &end, kind == 'd' ? 10 : 0);
    } else if (kind == 'u' || kind == 'o' || kind == 'x') {
        bits = strtoull(at, &end, kind == 'u' ? 10 : kind == 'o' ? 8 : 16);
    } else {
        __spv_panic("a format to scan has a long double, a numbered argument or an unknown conversion");
    }
    if (to != NULL && end != at) store_integer(to, size, bits);
    return end - at;
}

__attribute__((noinline)) static int scan(const char *text, const char *format, void *list) {
    const char *at = text;
    int assigned = 0;
    for (; *format != 0; format++) {
        if (IS_SPACE(*format)) {
            at = past_spaces(at);
            continue;
        }
        if (*format != '%' || format[1] == '%') {
            if (*format == '%') format++, at = past_spaces(at);
            if (*at != *format) break;
            at++;
            continue;
        }
        bool is_kept = *++format != '*';
        format += !is_kept;
        size_t width = read_count(&format);
        bool is_long = *format == 'l';
        u32 size = integer_size(&format);
        void *to = is_kept ? next_pointer(list) : NULL;
        if (*format == 'n') {
            if (is_kept) store_integer(to, size, at - text);
            continue;
        }
        if (*format != 'c' && *format != '[') at = past_spaces(at);
        bool is_text = *format == 'c' || *format == 's' || *format == '[';
        if (is_text && is_long) __spv_panic("wide characters cannot be scanned");
        size_t length =
            is_text ? scan_text(at, format, width, to) : scan_number(at, *format | 32, width, size, is_long, to);
        if (length == 0) break;
        if (*format == '[') format = end_of_set(format + 1);
        at += length;
        assigned += is_kept;
    }
    return assigned == 0 && *format != 0 && *at == 0 ? END_OF_INPUT : assigned;
}

// glibc's headers give these another name for each edition of C.
#define SCANNERS(prefix)                                                                                               \
    int prefix##vsscanf(const char *text, const char *format, void *list) {                                            \
        return scan(text, format, LIST_OF(list));                                                                      \
    }                                                                                                                  \
    int prefix##sscanf(const char *text, const char *format, ...) {                                                    \
        START(list);                                                                                                   \
        return scan(text, format, list);                                                                               \
    }

SCANNERS()
SCANNERS(__isoc99_)
SCANNERS(__isoc23_)

// `snprintf` and its kin. `%a`, `long double`, wide characters and numbered arguments are panics.

#include "arguments.h"
#include "decimal.h"

// `length` also counts the characters that there was no room for.
typedef struct {
    char *text;
    size_t room, length;
} Sink;

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };

// One conversion. A negative precision is none.
typedef struct {
    int flags, width, precision;
    char kind;
} Field;

__attribute__((noinline)) static void repeat(Sink *sink, char c, int count) {
    for (; count > 0; count--, sink->length++)
        if (sink->length < sink->room) sink->text[sink->length] = c;
}

static void put(Sink *sink, char c) { repeat(sink, c, c != 0); }

// Writes what comes before `length` characters: padding, a sign, and the letter of a prefix such as `0x`.
static void open_field(Sink *sink, Field field, char sign, char radix, int length) {
    int padding = field.flags & LEFT ? 0 : field.width - length - (sign != 0) - 2 * (radix != 0);
    repeat(sink, ' ', field.flags & ZEROS ? 0 : padding);
    put(sink, sign);
    put(sink, radix != 0 ? '0' : 0);
    put(sink, radix);
    repeat(sink, '0', field.flags & ZEROS ? padding : 0);
}

static char sign_of(Field field, bool is_negative) {
    return is_negative ? '-' : field.flags & PLUS ? '+' : field.flags & SPACE ? ' ' : 0;
}

static char in_case_of(Field field, char c) { return IS_UPPER(field.kind) ? TO_UPPER(c) : c; }

__attribute__((noinline)) static void write_integer(Sink *sink, Field field, char sign, u64 value) {
    u32 base = field.kind == 'o' ? 8 : (field.kind | 32) == 'x' ? 16 : 10;
    u8 digits[22];
    int count = 0;
    for (; value != 0; value /= base) digits[count++] = value % base;
    int least = field.precision < 0 ? 1 : field.precision, zeros = least > count ? least - count : 0;
    if (field.flags & ALTERNATE && base == 8 && zeros == 0) zeros = 1;
    if (field.precision >= 0) field.flags &= ~ZEROS;
    open_field(sink, field, sign, field.flags & ALTERNATE && base == 16 && count > 0 ? field.kind : 0, zeros + count);
    repeat(sink, '0', zeros);
    while (count-- > 0) put(sink, in_case_of(field, digits[count] + (digits[count] < 10 ? '0' : 'a' - 10)));
}

// Rounds to the nearest multiple of `10^place`, and to an even one at a tie. The digits below are left as they were.
static void round_at(Decimal *number, int place) {
    u32 next = digit_at(number, place - 1);
    if (next < 5 || (next == 5 && digit_at(number, place) % 2 == 0 && !has_digits_below(number, place - 1))) return;
    u32 index = place - number->exponent, carry = power(10, index % LIMB_DIGITS);
    for (int i = index / LIMB_DIGITS; carry != 0; i++) {
        if (i == number->count) number->limbs[number->count++] = 0;
        carry += number->limbs[i];
        number->limbs[i] = carry % LIMB;
        carry /= LIMB;
    }
}

static void write_finite(Sink *sink, Field field, char sign, Decimal *number) {
    char style = field.kind | 32;
    int decimals = field.precision < 0 ? 6 : field.precision;
    if (style == 'g' && decimals > 0) decimals--;
    round_at(number, (style == 'f' ? 0 : highest_place(number)) - decimals);

    int highest = highest_place(number);
    bool has_exponent = style == 'e' || (style == 'g' && (highest < -4 || highest > decimals));
    int units = has_exponent ? highest : 0, first = highest > units ? highest : units;
    int last = (style == 'f' ? 0 : highest) - decimals;
    while (style == 'g' && !(field.flags & ALTERNATE) && last < units && digit_at(number, last) == 0) last++;

    bool has_point = last < units || field.flags & ALTERNATE;
    int magnitude = highest < 0 ? -highest : highest, exponent_length = !has_exponent ? 0 : magnitude < 100 ? 4 : 5;
    open_field(sink, field, sign, 0, first - last + 1 + has_point + exponent_length);
    for (int place = first; place >= last; place--) {
        put(sink, '0' + digit_at(number, place));
        if (place == units && has_point) put(sink, '.');
    }
    if (has_exponent) {
        put(sink, in_case_of(field, 'e'));
        write_integer(sink, (Field){.precision = 2, .kind = 'd'}, highest < 0 ? '-' : '+', magnitude);
    }
}

static void write_float(Sink *sink, Field field, u64 bits) {
    char sign = sign_of(field, bits >> 63);
    int biased = bits >> 52 & 0x7ff;
    u64 digits = bits << 12 >> 12;
    if (biased == 0x7ff) {
        field.flags &= ~ZEROS;
        open_field(sink, field, sign, 0, 3);
        for (int i = 0; i < 3; i++) put(sink, in_case_of(field, digits == 0 ? "inf"[i] : "nan"[i]));
        return;
    }
    digits |= (u64)(biased != 0) << 52;
    Decimal number;
    number.exponent = 0;
    for (number.count = 0; digits != 0; digits /= LIMB) number.limbs[number.count++] = digits % LIMB;
    if (number.count > 0) scale_by_power_of_two(&number, (biased == 0 ? 1 : biased) - 1075);
    write_finite(sink, field, sign, &number);
}

static int flag_of(char c) {
    return c == '-' ? LEFT : c == '+' ? PLUS : c == ' ' ? SPACE : c == '#' ? ALTERNATE : c == '0' ? ZEROS : 0;
}

static int count_or_argument(const char **format, void *list) {
    if (**format != '*') return read_count(format);
    ++*format;
    return next_int(list);
}

// `format` is just past a `%`. Gives what follows the conversion.
static const char *convert(Sink *sink, const char *format, void *list) {
    Field field = {.precision = -1};
    while (flag_of(*format) != 0) field.flags |= flag_of(*format++);
    field.width = count_or_argument(&format, list);
    if (field.width < 0) field.width = -field.width, field.flags |= LEFT;
    if (*format == '.') format++, field.precision = count_or_argument(&format, list);
    bool is_long = *format == 'l';
    u32 size = integer_size(&format), unused = 64 - 8 * size;
    size_t start = sink->length;

    switch (field.kind = *format) {
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'X': {
        u64 raised = (size == 8 ? next_long_long(list) : (u64)next_int(list)) << unused;
        bool is_signed = field.kind == 'd' || field.kind == 'i', is_negative = is_signed && raised >> 63;
        u64 magnitude = (is_negative ? -raised : raised) >> unused;
        write_integer(sink, field, is_signed ? sign_of(field, is_negative) : 0, magnitude);
        break;
    }
    case 'p':
        field.kind = 'x', field.flags |= ALTERNATE;
        write_integer(sink, field, 0, (uintptr_t)next_pointer(list));
        break;
    case 'e':
    case 'E':
    case 'f':
    case 'F':
    case 'g':
    case 'G': write_float(sink, field, __builtin_bit_cast(u64, next_double(list))); break;
    case 'c':
        if (is_long) __spv_panic("wide characters cannot be printed");
        open_field(sink, field, 0, 0, 1);
        repeat(sink, next_int(list), 1);
        break;
    case 's': {
        if (is_long) __spv_panic("wide characters cannot be printed");
        const char *text = next_pointer(list);
        int length = strnlen(text, field.precision < 0 ? SIZE_MAX : (size_t)field.precision);
        open_field(sink, field, 0, 0, length);
        for (int i = 0; i < length; i++) put(sink, text[i]);
        break;
    }
    case 'n': store_integer(next_pointer(list), size, start); break;
    case '%': put(sink, '%'); break;
    default: __spv_panic("a format has %a, a long double, a numbered argument or an unknown conversion");
    }
    repeat(sink, ' ', field.width - (int)(sink->length - start));
    return format + 1;
}

__attribute__((noinline)) static int print(char *text, size_t room, const char *format, void *list) {
    Sink sink = {text, room, 0};
    while (*format != 0) {
        char c = *format++;
        if (c == '%') {
            format = convert(&sink, format, list);
        } else {
            put(&sink, c);
        }
    }
    if (room > 0) text[sink.length < room ? sink.length : room - 1] = 0;
    return sink.length;
}

int snprintf(char *text, size_t room, const char *format, ...) {
    START(list);
    return print(text, room, format, list);
}

int sprintf(char *text, const char *format, ...) {
    START(list);
    return print(text, SIZE_MAX, format, list);
}

int vsnprintf(char *text, size_t room, const char *format, void *list) {
    return print(text, room, format, LIST_OF(list));
}

int vsprintf(char *text, const char *format, void *list) { return print(text, SIZE_MAX, format, LIST_OF(list)); }

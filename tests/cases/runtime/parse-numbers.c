// Bases, signs, overflow and where the number ends. Floats are correctly rounded, ties and subnormals too.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0xffffffd6 0xffffffff 4 31 0 4 15 0 3 0 0 1 0xffffffff 0x7fffffff 3419 0 0x80000000 20 0x9999999a 0x3fb99999
// EXPECT: 3 0 0x43400000 16 1 0 8 0 0xfff00000 6 0 0x40080000 7 0xffffffff 0x7fefffff 22 0x4b800001 1295 8
#include <errno.h>
#include <stdlib.h>

static const char integers[][24] = {" -42x", "0x1F", "017", "0x", "9223372036854775808", "-9223372036854775808"};
static const char floats[][28] = {"0.1", "9007199254740993", "4.9e-324", "-1e400", "0x1.8p1z", "1.7976931348623157e308"};

void test(unsigned *out, const unsigned *in) {
    char *end;
    for (int i = 0; i < in[5]; i++) {
        errno = 0;
        long value = strtol(integers[i], &end, 0);
        *out++ = value, *out++ = value >> 32, *out++ = end - integers[i] + 100 * errno;
    }
    for (int i = 0; i < in[5]; i++) {
        unsigned long bits = __builtin_bit_cast(unsigned long, strtod(floats[i], &end));
        *out++ = bits, *out++ = bits >> 32, *out++ = end - floats[i];
    }
    *out++ = __builtin_bit_cast(unsigned, strtof("16777217.000001", NULL));
    *out++ = strtoul("zz", NULL, 36);
    *out++ = atoi(integers[0]) + abs(-in[49]);
}

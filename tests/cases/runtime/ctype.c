// glibc's macros read tables, and a name in brackets is the function. Each word counts the members of a class.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 62 62 52 52 2 2 33 33 10 10 94 94 26 26 95 95 32 32 6 6 26 26 22 22 31807 31807 33471 33471
#include <ctype.h>

#define COUNT(is) *out++ += !!is(c), *out++ += !!(is)(c)

void test(unsigned *start, const unsigned *in) {
    for (int c = -in[0]; c < 256; c++) {
        unsigned *out = start;
        COUNT(isalnum), COUNT(isalpha), COUNT(isblank), COUNT(iscntrl), COUNT(isdigit), COUNT(isgraph);
        COUNT(islower), COUNT(isprint), COUNT(ispunct), COUNT(isspace), COUNT(isupper), COUNT(isxdigit);
        *out++ += toupper(c), *out++ += (toupper)(c), *out++ += tolower(c), *out++ += (tolower)(c);
    }
}

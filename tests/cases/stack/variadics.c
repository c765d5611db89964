// Each target's own `va_arg` finds the arguments, directly and through a pointer.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-windows-msvc
// BUILD: clang-22 -O2 -target aarch64-linux-gnu
// BUILD: clang-22 -O2 -target arm64-apple-macos -fno-stack-protector
// BUILD: clang-22 -O2 -target riscv64-linux-gnu
// BUILD: clang-22 -O2 -target nvptx64
// FLAGS: --entry test
// EXPECT: 0 260 30
#include <stdarg.h>

struct triple { long long a, b, c; };

static unsigned add_list(const char *kinds, va_list list) {
    unsigned sum = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'i') sum += va_arg(list, int);
        if (*kinds == 'd') sum += va_arg(list, double) * 2;
        if (*kinds == 'p') sum += *va_arg(list, const unsigned *);
        if (*kinds == 's') sum += va_arg(list, struct triple).c;
    }
    return sum;
}

static unsigned twice(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    unsigned sum = add_list(kinds, list) + add_list(kinds, copy);
    va_end(copy);
    va_end(list);
    return sum;
}

static unsigned none(const char *kinds, ...) { return 0; }

void test(unsigned *out, const unsigned *in) {
    out[0] = twice("");
    out[1] = twice("idspi", in[0], in[4] / 2.0, (struct triple){1, 2, in[19]}, in + 3, 100);
    out[2] = (in[0] ? twice : none)("pi", in + 9, 5);
}

// Two orders and two sizes of item, in a buffer and in a variable.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0 1 2 3 4 5 6 7 8 9 10 5 1 7 2
#include <stdlib.h>

struct item { char key, tag[2]; };

static int rising(const void *left, const void *right) { return *(const int *)left - *(const int *)right; }
static int falling(const void *left, const void *right) {
    return ((const struct item *)right)->key - ((const struct item *)left)->key;
}

void test(unsigned *out, const unsigned *in) {
    for (int i = 0; i < 11; i++) out[i] = in[i] * 7 % 11;
    qsort(out, 11, sizeof *out, rising);
    out[11] = (unsigned *)bsearch(in + 4, out, 11, sizeof *out, rising) - out;
    out[12] = bsearch(in + 20, out, 11, sizeof *out, rising) == NULL;
    struct item items[] = {{in[2], {0, 1}}, {in[6], {0, 2}}, {in[4], {0, 3}}};
    qsort(items, 3, sizeof *items, falling);
    out[13] = items[0].key, out[14] = items[0].tag[1];
}

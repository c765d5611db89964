// `calloc` clears a block that was used, `realloc` keeps the contents whether or not it moves, and alignments hold.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0 1 2 3 1 1 1 22 116
#include <stdlib.h>
#include <string.h>

void test(unsigned *out, const unsigned *in) {
    unsigned *words = malloc(64);
    for (int i = 0; i < 16; i++) words[i] = in[i];
    free(words);
    words = calloc(16, 4);
    out[0] = words[in[4]];
    words[0] = 1;
    words = realloc(words, 128);
    words[31] = 2;
    unsigned *obstacle = malloc(4);
    *obstacle = 3;
    words = realloc(words, 1000);
    out[1] = words[0], out[2] = words[31], out[3] = *obstacle;

    out[4] = calloc(-1ul / 2, in[3]) == NULL;
    out[5] = (size_t)aligned_alloc(256, 256) % 256 == 0;
    void *block;
    out[6] = posix_memalign(&block, 64, 10) == 0 && (size_t)block % 64 == 0;
    out[7] = posix_memalign(&block, 24, 10);
    out[8] = strdup("text")[in[2]];
}

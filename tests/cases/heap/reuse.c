// 200 blocks of 400 bytes pass through a heap of 1 KiB. Freed neighbours join, and exhaustion gives null.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// BUILD[vulkan]: clang-22 -O2 -target i686-linux-gnu
// FLAGS: --entry test --heap-size 1024
// EXPECT: 20100 1 1 1 1
typedef __SIZE_TYPE__ size_t;
void *malloc(size_t), free(void *);

void test(unsigned *out, const unsigned *in) {
    for (unsigned round = 1; round <= 200; round++) {
        unsigned *block = malloc(400);
        block[in[49]] = round;
        out[0] += block[50];
        free(block);
    }
    void *first = malloc(512), *second = malloc(512);
    out[1] = first != 0 && second != 0;
    out[2] = malloc(1) == 0;
    free(first), free(second), free(0);
    out[3] = malloc(-in[0]) == 0;
    out[4] = malloc(1024) != 0;
}

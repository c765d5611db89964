// Forty copies of one swap of wide vectors become one function.
// TARGETS: vulkan
// BUILD: clang-22 -O1 -target x86_64-linux-gnu
// FLAGS: --entry test
// RUN: test
// ARG: buffer 0..1280
// EXPECT: 31..15:-1 15..0:-1 0 63..47:-1
// AFTER-COUNT: repeats 40 call<@repeated>
typedef unsigned row __attribute__((vector_size(64), aligned(4)));
#define REVERSED(v) __builtin_shufflevector(v, v, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

void test(row *rows) {
#pragma unroll
    for (int i = 1; i < 81; i += 2) {
        row *left = rows + i - 1, *right = rows + i;
        __asm__("" : "+r"(left), "+r"(right));
        row first = *left, second = *right;
        *left = REVERSED(second);
        *right = REVERSED(first);
    }
}

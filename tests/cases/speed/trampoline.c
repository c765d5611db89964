// A driver would inline 256 copies of `leaf`. A trampoline has one instead, and the kernel is structured as a
// large one. The values are the host's.
// TARGETS: vulkan
// BUILD: clang-22 -O1
// FLAGS: --entry test
// EXPECT: 241912532 2699466263 3884098429 3469582692
// AFTER-COUNT: trampolines 1 1103515245
#define APART __attribute__((noinline)) static unsigned

// It leaves two loops at once, returns from inside them, and indexes a small array.
APART leaf(unsigned x, const unsigned *in) {
    unsigned seen[4] = {0};
    for (unsigned i = 0; i < in[2]; i++) {
        for (unsigned j = 0; j < in[1]; j++) {
            x = x * 1103515245 + 12345;
            if ((x >> 16) % 11 == 0) goto done;
            if ((x >> 16) % 13 == 0) return x ^ seen[j];
            if ((x >> 16) % 3 == 0) continue;
            seen[x >> 30] += x;
        }
    }
done:
    return x + seen[x >> 8 & 3];
}

#define LEVEL(name, callee)                                      \
    APART name(unsigned x, const unsigned *in) {                 \
        unsigned first = callee(x, in);                          \
        if (first & 256) return callee(first + 1, in) - x;       \
        return first & 512 ? callee(x ^ first, in) * 3 : first + callee(~x, in); \
    }
LEVEL(one, leaf)
LEVEL(two, one)
LEVEL(three, two)
LEVEL(four, three)

void spv_barrier(void);

// The barrier stays outside the trampoline, in the loop that holds both.
void test(unsigned *out, const unsigned *in) {
    for (unsigned i = 0; i < in[3]; i++) {
        out[i] = four(in[i], in);
        spv_barrier();
    }
}

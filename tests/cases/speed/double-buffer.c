// Two arrays that change places become one, so no access chooses between them. Its many indexed accesses make it too
// long for registers.
// TARGETS: vulkan
// BUILD: clang-22 -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// FLAGS: --entry test
// EXPECT: 1 5 10 10 5 1 0
// AFTER: lower-pointers @variables: [65 x i32]
void test(unsigned *out, const unsigned *in) {
    unsigned first[32] = {1}, second[32] = {1}, *row = first, *next = second;
    for (unsigned round = 0; round < in[4]; round++) {
        for (unsigned i = 1; i < in[30]; i++) next[i] = row[i] + row[i - 1];
        for (unsigned i = in[19]; i < in[30]; i++) next[i] ^= row[31 - i] >> 8;
        unsigned *old = row;
        row = next, next = old;
    }
    for (unsigned i = 0; i < in[6]; i++) out[i] = row[i];
}

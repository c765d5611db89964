// Each round and each call gives its array back, so 256 bytes are enough until the last one, which is a panic.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --alloca-size 256
// EXPECT: 1330 35 0
// PANICS: --alloca-size
__attribute__((noinline)) static unsigned total(const unsigned *values, unsigned count) {
    unsigned sum = 0;
    while (count) sum += values[--count];
    return sum;
}

__attribute__((noinline)) static unsigned rows(unsigned n) {
    if (n == 0) return 0;
    unsigned *row = __builtin_alloca(n * sizeof(unsigned));
    for (unsigned i = 0; i < n; i++) row[i] = i + 1;
    unsigned below = rows(n - 1);
    return below + total(row, n);
}

void test(unsigned *out, const unsigned *in) {
    for (unsigned n = 1; n < in[19]; n++) {
        unsigned row[n];
        for (unsigned i = 0; i < n; i++) row[i] = in[i];
        out[0] += total(row, n);
    }
    out[1] = rows(in[4]);
    out[2] = rows(in[63]);
}

// Ten calls fit. The eleventh is a panic, so the last store is never made.
// FLAGS: --entry test --recursion-depth 10
// EXPECT: 9 0
// PANICS: --recursion-depth
static unsigned depth(volatile unsigned *deepest, unsigned n) {
    if (n == 0) return 0;
    unsigned below = depth(deepest, n - 1);
    *deepest = n;
    return below + 1;
}

void test(unsigned *out, const unsigned *in) {
    out[0] = depth(out + 2, in[8]);
    out[1] = depth(out + 2, in[9]);
}

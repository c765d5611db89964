// Values, arrays and pointers into a caller's frame all outlast a recursive call.
// FLAGS: --entry test
// EXPECT: 55 3628800 9 15 1 2 3 4 5 6 7 8
// ASM[opencl]: OpFMul
static unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static float factorial(float n) { return n < 1.5f ? 1 : n * factorial(n - 1); }
static unsigned ackermann(unsigned m, unsigned n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

struct link { const struct link *up; unsigned value; };
static unsigned chain(const struct link *up, unsigned n) {
    struct link here = {up, n};
    if (n > 0) return chain(&here, n - 1) + here.value - n;
    unsigned sum = 0;
    for (const struct link *at = &here; at; at = at->up) sum += at->value;
    return sum;
}

static void merge_sort(unsigned *items, unsigned count) {
    if (count < 2) return;
    unsigned half = count / 2, left[4];
    merge_sort(items, half);
    for (unsigned i = 0; i < half; i++) left[i] = items[i];
    merge_sort(items + half, count - half);
    for (unsigned l = 0, r = half, to = 0; l < half; to++) items[to] = r < count && items[r] < left[l] ? items[r++] : left[l++];
}

void test(unsigned *out, const unsigned *in) {
    out[0] = fibonacci(in[9]);
    out[1] = factorial(in[9]);
    out[2] = ackermann(in[1], in[2]);
    out[3] = chain(0, in[4]);
    for (unsigned i = 0; i < 8; i++) out[4 + i] = in[i * 5 % 8];
    merge_sort(out + 4, in[7]);
}

// A cycle of several functions, entered at two of them, with calls in loops, through pointers and by value.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 58 14 40 21
static unsigned sum(const char **at);
__attribute__((noinline)) static unsigned atom(const char **at) {
    if (*(*at)++ != '(') return (*at)[-1] - '0';
    unsigned inner = sum(at);
    ++*at;
    return inner;
}
__attribute__((noinline)) static unsigned product(const char **at) {
    unsigned value = atom(at);
    while (**at == '*') ++*at, value *= atom(at);
    return value;
}
__attribute__((noinline)) static unsigned sum(const char **at) {
    unsigned value = product(at);
    while (**at == '+') ++*at, value += product(at);
    return value;
}

typedef unsigned Visit(unsigned);
static Visit leaf, branch;
static Visit *const visits[] = {leaf, branch};
static unsigned leaf(unsigned level) { return 1; }
static unsigned branch(unsigned level) {
    unsigned count = 1;
    for (unsigned i = 0; i < 3; i++) count += visits[level > 1](level - 1);
    return count;
}

struct big { unsigned words[9]; };
__attribute__((noinline)) static unsigned by_value(struct big copy, unsigned n) {
    copy.words[n % 9] += n;
    return n == 0 ? 0 : by_value(copy, n - 1) + copy.words[n % 9] + copy.words[(n + 8) % 9];
}

void test(unsigned *out, const unsigned *in) {
    const char *first = "2*(3+4*(1+5))+4" + in[0] - 1, *second = "(3+4)*2+9" + in[0] - 1;
    out[0] = sum(&first);
    out[1] = product(&second);
    out[2] = visits[in[0]](in[2]);
    out[3] = by_value((struct big){0}, in[5]);
}

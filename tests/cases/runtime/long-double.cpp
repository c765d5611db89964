// The real distributions compute with `long double`, which this flag makes a `double`.
// BUILD: clang-22 -O2 -mlong-double-64
// FLAGS: --entry test
// EXPECT: 1 34 41 57
#include <random>

extern "C" void test(unsigned *out, const unsigned *in) {
    std::minstd_rand numbers(in[3]);
    for (int i = 0; i < 4; i++) out[i] = std::uniform_real_distribution<float>(1, 100)(numbers);
}

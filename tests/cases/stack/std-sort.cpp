// BUILD: clang-22 -O2
// FLAGS: --entry test
// EXPECT: 0..64
#include <algorithm>

extern "C" void test(unsigned *out, const unsigned *in) {
    for (int i = 0; i < 64; i++) out[i] = in[i] * 37 % 64;
    std::sort(out, out + in[63]);
}

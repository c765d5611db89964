// A carry and a borrow pass from one word to the next.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0 0 4 1 0xffffffff 0xffffffff 0xffffffff 1
#include <x86intrin.h>

void test(unsigned *out, const unsigned *in) {
    unsigned long long wide;
    unsigned char carry = _addcarry_u64(in[0], ~0ull, in[0] - 1, &wide);
    out[0] = wide, out[1] = wide >> 32;
    out[3] = _addcarry_u32(carry, ~0u, in[3], out + 2);
    unsigned char borrow = _subborrow_u64(in[1], in[4], in[4], &wide);
    out[4] = wide, out[5] = wide >> 32;
    out[7] = _subborrow_u32(borrow, in[0], in[0], out + 6);
}

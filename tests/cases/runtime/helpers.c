// A program may call compiler-rt by name.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 2389 1 28 6306 0x72e00000
typedef unsigned __int128 u128;
u128 __udivmodti4(u128, u128, u128 *);
__int128 __divti3(__int128, __int128), __ashlti3(__int128, int);
int __popcountdi2(unsigned long), __clzdi2(unsigned long);
float __floatuntisf(u128);

void test(unsigned *out, const unsigned *in) {
    u128 large = __ashlti3(in[6], 100), remainder;
    out[0] = __udivmodti4(large, (u128)in[2] << 90, &remainder);
    out[1] = remainder >> 90;
    out[2] = -__divti3(-large, (u128)in[0] << 98);
    out[3] = __popcountdi2(in[62]) + 100 * __clzdi2(in[0]);
    out[4] = __builtin_bit_cast(unsigned, __floatuntisf(large));
}

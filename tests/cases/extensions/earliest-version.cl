// FLAGS: --with spirvVersion=1.0
// EXPECT: 3
// ASM: Version: 1.0
kernel void test(global int *out, global int *in) { *out = in[0] + in[1]; }

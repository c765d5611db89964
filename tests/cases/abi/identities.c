// With no flag, the arguments compare as the buffers that the host has bound do.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// BUILD[vulkan]: clang-22 -O2 --target=wasm32
// FLAGS: --entry test
// REFLECTION-NOT: "abi"
// RUN:
// ARG: buffer 0*4
// EXPECT: 0 0 9 0
// ARG: buffer 1..9
// EXPECT: 1 11 12 13 14 6
// ARG: buffer 11..19
// ARG: null
// RUN:
// ARG: buffer 0*4
// EXPECT: 1 0 1 1
// ARG: buffer 1..9
// EXPECT: 1 1 2 3 4 6
// ARG: @1
// ARG: @1
// RUN:
// ARG: buffer 0*4
// EXPECT: 0 64 65 0
// ARG: buffer 1..129
// EXPECT: 1 65 66 67 68 6
// ARG: @1+256
// ARG: @1+256
void test(unsigned *out, unsigned *to, const unsigned *from, const unsigned *maybe) {
  out[2] = maybe ? *maybe : 9;
  __builtin_memmove(to + 1, from, 16);
  out[0] = to == from;
  out[1] = maybe == from ? from - to : 0;
  out[3] = (unsigned long)maybe == (unsigned long)to;
}

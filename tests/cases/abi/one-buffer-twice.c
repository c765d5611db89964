// A move between two arguments must run backward when they are one buffer, and they must compare as that one does.
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// FLAGS: --entry test --abi buffer-views
// RUN:
// ARG: buffer 1..9
// EXPECT: 1 1 2 3 4 6 1 4294967295
// ARG: @0
// ARG: value 4
// RUN:
// ARG: buffer 1..9
// EXPECT: 1 3 4 5 6 6 0 1
// ARG: @0+8
// ARG: value 4
void test(unsigned *out, const unsigned *in, unsigned count) {
  __builtin_memmove(out + 1, in, 4 * count);
  out[6] = out == in;
  out[7] = in - (out + 1);
}

// FLAGS: --check-bounds
// BUILD: clang-22 -O0 -g
// BUILD: clang-22 -O2 -g
// RUN: test
// ARG: buffer 0*2
// EXPECT: 3 0
// ARG: buffer u8 1 2 3
// ARG: value i64 2
// RUN: test
// ARG: buffer 0*2
// ARG: buffer u8 1 2 3
// ARG: value i64 3
// PANICS: it read outside a buffer
// RUN: test
// ARG: buffer 0*2
// ARG: buffer u8 1 2 3
// ARG: value i64 -1
// PANICS: direct.cl:27
// RUN: test
// ARG: buffer 0*2
// ARG: buffer u8 1 2 3
// ARG: value i64 4294967296
// PANICS: it read outside a buffer

// The last index is 0 in 32 bits.
kernel void test(global uint *out, global const uchar *in, long index) {
  out[0] = in[index];
}

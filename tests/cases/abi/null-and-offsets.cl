// Pointers go through memory, so each is packed and unpacked with the number that the host gave its buffer.
// TARGETS: vulkan
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-22 -O2 --target=spir
// FLAGS: --abi buffer-views
// FLAGS: --abi full --feature physical-storage-buffer --feature variable-pointers
// RUN:
// ARG: buffer 0*4
// EXPECT: 100 2 20 1
// ARG: buffer 1..9
// ARG: null
// ARG: buffer u8 20..24
// ARG: value 1
// RUN:
// ARG: buffer 0*4
// EXPECT: 4 5 2 0
// ARG: buffer 1..9
// ARG: @1+12
// ARG: @1+4
// ARG: value 0
// RUN:
// ARG: buffer 0 0 0 0 0x0700
// EXPECT: 100 2 7 1
// ARG: buffer 1..9
// ARG: null
// ARG: @0+17
// ARG: value 1
kernel void test(global uint *out, global const uint *restrict in, global const uint *bias, constant uchar *bytes, uint which) {
  global const uint *volatile both[2] = {bias, in};
  out[0] = bias ? *bias : 100;
  out[1] = both[which][1];
  out[2] = bytes[0];
  out[3] = both[0] == 0;
}

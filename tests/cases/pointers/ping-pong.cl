// Pointers to two buffers swap in a loop, and one walks backward past its start.
// FLAGS:
// FLAGS[vulkan]: --feature variable-pointers
// FLAGS[vulkan]: --feature physical-storage-buffer
// EXPECT: 4 5 6 7 22
kernel void test(global uint *out, global uint *in) {
  global uint *from = in, *to = out;
  for (uint round = in[2]; round; round--) {
    for (int i = 0; i < 4; i++) to[i] = from[i] + 1;
    global uint *other = from;
    from = to;
    to = other;
  }
  uint sum = 0;
  for (global uint *p = out + in[63] - 61; p >= out; p--) sum += *p;
  out[4] = sum;
}

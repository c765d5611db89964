// FLAGS: --check-bounds
// RUN: test local=1
// ARG: buffer 0*6
// EXPECT: 0 0 0 1 2 1
// ARG: buffer 1 2 1
// ARG: local 8
// RUN: test local=1
// ARG: buffer 0*5
// ARG: buffer 1 2 1
// ARG: local 8
// PANICS: it wrote outside
// RUN: test local=1
// ARG: buffer 0*6
// ARG: buffer 1 2 1
// ARG: local 4
// PANICS: it wrote outside
kernel void test(global uint *out, global const uint *in, local uint *tile) {
  event_t copied = async_work_group_copy(tile, in, in[1], 0);
  wait_group_events(1, &copied);
  vstore3((uint3)(tile[0], tile[1], in[2]), in[0], out);
}

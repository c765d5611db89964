// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-15 -O0 -Xclang -no-opaque-pointers
// RUN: test global=4 local=4
// ARG: buffer 0*6
// EXPECT: 10 8 6 4 2 0
// ARG: buffer 0..12
// ARG: local 24
kernel void test(global int *out, global const int *in, local int *tile) {
  event_t event = async_work_group_strided_copy(tile, in, 6, 2, 0);
  wait_group_events(1, &event);
  uint id = get_local_id(0);
  if (id < 3) {
    int kept = tile[id];
    tile[id] = tile[5 - id], tile[5 - id] = kept;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy(out, tile, 6, 0);
  wait_group_events(1, &event);
}

// Each kernel could tell if its barrier did not order buffers. Of two barriers in a row, only the first must.
// TARGETS: vulkan
// BUILD: clang-22 -target spir64 -O2
// RUN: written_then_read global=2 local=2
// EXPECT: 1 2 2 1
// RUN: read_then_written global=2 local=2
// EXPECT: 2 1
// RUN: shifted_in_place global=2 local=2
// EXPECT: 1 1
// RUN: round_a_loop global=2 local=2
// EXPECT: 3 3 3 3
// AFTER-COUNT: fences 5 i32 328
// AFTER-COUNT: fences 1 i32 264
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

kernel void written_then_read(global uint *restrict out, global uint *restrict in) {
  uint id = get_local_id(0);
  out[id] = in[id];
  SYNC;
  SYNC;
  out[2 + id] = out[1 - id];
}

// The two arguments may be one buffer, and nothing before the barrier waits for the load.
kernel void read_then_written(global uint *out, global uint *in) {
  uint id = get_local_id(0), kept = in[id];
  SYNC;
  out[1 - id] = kept;
}

kernel void shifted_in_place(global uint *out, global uint *in) {
  local uint tile[2];
  uint id = get_local_id(0);
  tile[id] = out[id] + 1;
  SYNC;
  out[1 - id] = tile[1 - id];
}

kernel void round_a_loop(global uint *restrict out, global uint *restrict in) {
  uint id = get_local_id(0);
#pragma nounroll
  for (uint round = 0; round < in[2]; round++) {
    out[id] = out[3 - id] + 1;
    SYNC;
    out[2 + id] = out[1 - id];
    SYNC;
  }
}

// WGSL must be able to prove that each barrier is in uniform control flow.
// TARGETS: webgpu
// BUILD: clang-22 -O2
// FLAGS: --workgroup-size 4
// RUN: rounds2 global=4
// EXPECT: 3 4 1 2
// WGSL: fn ...(param: vec3<u32>, param_1: vec3<u32>)
// WGSL-COUNT: 1 workgroupUniformLoad
// WGSL-NOT: continue;
// WGSL: fn tiles(
// WGSL: fn rounds2(

// WGSL knows that the workgroup's id is uniform.
kernel void tiles(global uint *out, uint count) {
  local uint tile[4];
  uint own = get_local_id(0);
  for (uint at = get_group_id(0); at < count; at += get_num_groups(0)) {
    tile[own] = at;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint other = tile[own ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 2) continue;
    out[4 * at + own] = other;
  }
}

// It does not know that of a word in shared memory.
kernel void rounds2(global uint *out, global uint *in) {
  local uint rounds, tile[4];
  uint own = get_local_id(0), value = in[own];
  if (own == 1) rounds = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint left = rounds; left; left--) {
    tile[own] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[(own + 1) % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[own] = value;
}

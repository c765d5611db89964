// A uniform buffer's arrays have elements 16 bytes apart, so this struct is read as vectors of words.
// TARGETS: webgpu
// FLAGS: --workgroup-size 2,2 --local-bytes 16
// RUN: test global=4,2
// ARG: buffer u32 0*8
// EXPECT: 42 32 22 12 42 32 22 12
// ARG: value u32 10 20 30 40
// ARG: local 16
// REFLECTION: "kind": "value_in_uniform_buffer"
// REFLECTION: "kind": "fixed_local"
// WARNING-NOT: warning
struct Four { uint numbers[4]; };
kernel void test(global uint *out, struct Four four, local uint *shared) {
  uint i = 2 * get_local_id(1) + get_local_id(0);
  shared[i] = four.numbers[i] + get_work_dim();
  barrier(CLK_LOCAL_MEM_FENCE);
  out[4 * get_group_id(0) + i] = shared[3 - i];
}

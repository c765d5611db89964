// One of four panics. It stores nothing more, and the others still pass the barrier.
// RUN: test global=4 local=4
// EXPECT: 2 1 0 3
// PANICS: in `test`: it reached a trap
kernel void test(global uint *out, global uint *in) {
  local uint seen[4];
  uint i = get_local_id(0);
  seen[i] = in[i];
  if (in[i] == 3) __builtin_trap();
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = seen[i ^ 1];
}

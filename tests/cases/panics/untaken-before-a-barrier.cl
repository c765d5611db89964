// Nobody panics, so the check must change nothing.
// RUN: test global=8 local=8
// EXPECT: 0 8 0 6 0 4 0 2
kernel void test(global uint *out, global uint *in) {
  local uint tile[8];
  uint i = get_local_id(0), value = 0;
  if (in[i] & 1) {
    if (in[i] > 99999) __builtin_trap();
    value = in[i ^ 1];
  }
  tile[i] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[7 - i];
}

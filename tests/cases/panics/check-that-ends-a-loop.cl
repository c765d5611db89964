// The whole group fails the check that would have made the loop end, and the kernel ends all the same.
// RUN: test global=4 local=4
// ARG: buffer 5 5 5 5
// EXPECT: 6 6 6 6
// PANICS: in `test`: it reached a trap
// ARG: value 0
kernel void test(global uint *out, uint step) {
  uint i = get_local_id(0);
  out[i] += 1;
  if (step == 0) __builtin_trap();
  for (uint at = 0; at < 64; at += step) {
    out[i] += 100 / step;
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

// The next round's barrier follows this round's store. `same` may be `out`, so it is coherent too, and `table` is not.
// TARGETS: vulkan
// RUN: test global=2 local=2
// ARG: buffer 0*6
// EXPECT: 0 0 1 2 3 3
// ARG: @0
// ARG: buffer 1 2
// ARG: value 2
// FLAGS: --abi buffer-views
// ASM-COUNT: 2 Coherent
// ASM-COUNT: 2 Aliased
// ASM-COUNT: 1 Restrict
kernel void test(global uint *out, global uint *same, global uint *restrict table, uint rounds) {
  uint i = get_local_id(0);
  for (uint round = 0; round < rounds; round++) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[2 * round + 2 + i] = same[2 * round + 1 - i] + table[i];
  }
}

// Work item 1 panics in the second round of a reduction, in a helper of a helper. The sum then lacks what 3 held,
// which is 4 + 8. Its search afterwards would never end on the zeros that it reads.
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// RUN: test global=8 local=8
// ARG: buffer 0 0 0 0 0 0 0 0 0
// EXPECT: 24 0 26 27 28 29 30 31 77
// PANICS: it reached a trap
// ARG: buffer 1..9
__attribute__((noinline)) uint checked(local uint *tile, uint at, uint step, global uint *log) {
  if (at == 3 && step == 2) {
    *log = 77;
    __builtin_trap();
  }
  return tile[at];
}

__attribute__((noinline)) uint sum(local uint *tile, uint i, uint count, global uint *log) {
  for (uint step = count / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) tile[i] += checked(tile, i + step, step, log);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return tile[0];
}

__attribute__((noinline)) void wait(uint rounds) {
  for (uint round = 0; round < rounds; round++) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void test(global uint *out, global uint *in) {
  local uint tile[8];
  uint i = get_local_id(0), at = 0;
  tile[i] = in[i];
  uint total = sum(tile, i, get_local_size(0), out + 8);
  while (in[at] != i + 1) at++;
  wait(get_local_size(0) / get_num_groups(0));
  out[i] = total + at;
}

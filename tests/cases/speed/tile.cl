// Subscripts of a padded tile need no division, though nothing bounds them.
// TARGETS: vulkan
// RUN: test global=3,3 local=3,3
// EXPECT: 1 4 7 2 5 8 3 6 9
// ASM-NOT: OpUDiv
// ASM-NOT: OpUMod
kernel void test(global uint *out, global uint *in) {
  local uint tile[3][5];
  uint x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = in[3 * y + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[3 * y + x] = tile[x][y];
}

// Both are past what clspv's reflection can describe. The table of pointers is large enough for a buffer too.
// FLAGS: --entry test --abi variables
// BUILD: clang-22 -O2
// REFLECTION[vulkan]: "kind": "variable_buffer"
// ASM-NOT[vulkan]: OpTypePointer Private
// EXPECT: 1 6 0 3
// RUN:
// EXPECT: 2 6 0 3
static unsigned bins[1 << 20];
static const unsigned table[70000] = {5, 6};
static const unsigned *const rows[200] = {table, table + 3};
void test(unsigned *out, const unsigned *in) {
  out[0] = ++bins[in[0] * 1000000];
  out[1] = table[in[0]];
  out[2] = table[in[0] + 69998];
  out[3] = rows[in[0]] - table;
}

// TARGETS: webgpu
// FLAGS: --workgroup-size 4
// RUN: test global=4
// ARG: buffer i8 0*4
// EXPECT: -3 -2 -1 0
// ARG: buffer u64 0xffffffff 0x100000001 0xfffffffffffffffe 3
// EXPECT: 0xfffffffe00000001 0x200000001 4 9
// ARG: value i8 -3
// ASM-NOT: OpCapability Int
// ASM-NOT: MulExtended
kernel void test(global char *bytes, global ulong *longs, char first) {
  size_t i = get_global_id(0);
  bytes[i] = first + i;
  longs[i] *= longs[i];
}

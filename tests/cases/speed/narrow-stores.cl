// Unless the device lacks narrow storage, a byte or a short in a buffer of words is one store through an alias.
// TARGETS: vulkan
// FLAGS:
// FLAGS: --profile desktop
// FLAGS: --profile desktop --with shaderUntypedPointers
// RUN: test global=2
// ARG: buffer 0xffffffff*4
// EXPECT: 0 0x11ff0300 1 0x12ff0301
// ASM-NOT: OpAtomic
// LOWERED: also [0 x i8]
kernel void test(global uchar *wire) {
  uint i = get_global_id(0);
  *(global uint *)(wire + 8 * i) = i;
  *(global ushort *)(wire + 8 * i + 4) = 0x300 + i;
  wire[8 * i + 7] = 0x11 + i;
}

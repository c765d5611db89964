// Narrow and long integers, in every sort of memory, on a device that has none of them.
// TARGETS: vulkan
// FLAGS: --profile android --without shaderInt16
// RUN: test global=2 local=2
// ARG: buffer i8 0*4
// EXPECT: -5 -3 9 9
// ARG: buffer i64 -9000000000 0x7fffffffffffffff 0 0
// EXPECT: -9000000000 0x7fffffffffffffff -3000000000 1499999999
// ARG: buffer f32 0 0 -1e10
// EXPECT: -9e9 0x5f000000 -1410065408
// ARG: value i8 -5
// ARG: value i16 9
// ASM-NOT: OpCapability Int
// ASM-NOT: NonSemantic
// ASM-NOT: SignedZeroInfNanPreserve
constant char steps[] = {0, 2};
kernel void test(global char *bytes, global long *longs, global float *floats, char first, short most) {
  local short tile[2];
  uint i = get_local_id(0);
  tile[1 - i] = max((short)(first + steps[1 - i]), (short)-most);
  barrier(CLK_LOCAL_MEM_FENCE);
  bytes[i] = tile[i];
  bytes[2 + i] = clamp((char)(first * first), first, (char)most);
  floats[i] = longs[i];
  if (i == 0) {
    longs[2] = longs[0] / 3;
    longs[3] = mul_hi((long)abs(longs[2]), longs[1]);
    floats[2] = (int)(long)floats[2];
  }
}

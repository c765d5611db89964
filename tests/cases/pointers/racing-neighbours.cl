// Many invocations write neighbouring bytes of memory that is also used as words.
// RUN: test global=64 local=64
// ARG: buffer u8 255*64
// EXPECT: u8 1..65
// ARG: buffer 0*16
// EXPECT: u8 0..64
kernel void test(global uchar *bytes, global uint *words) {
  local uint tile[16];
  size_t i = get_global_id(0);
  ((local uchar *)tile)[i] = i;
  if (i < 16) atomic_and((global uint *)bytes + i, 0x80808080);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  bytes[i] = i + 1;
  if (i < 16) words[i] = tile[i];
}

// BUILD: clang-22 -cl-std=CL3.0 -O2
// EXPECT: 0xf1f 0xffffffff 3 -1 0 0x80000000 -2 0x7fffffff
kernel void test(global int *out, global const int *in) {
  int one = in[0], four = in[3];
  out[0] = bitfield_insert(0xfff, one, four, four);
  out[1] = bitfield_insert(0, -one, 0, 8 * four);
  out[2] = bitfield_extract_unsigned(0x30 * one, four, 2);
  out[3] = bitfield_extract_signed((char2)(0x30 * one), four, 2).y;
  out[4] = bitfield_extract_signed(-one, four, 0);
  out[5] = bit_reverse(one);
  out[6] = dot((char4)(-one, 2, 0, 1), (uchar4)(200, 99, 9, 0));
  out[7] = dot_acc_sat_4x8packed_ss_int(0xff02, 0xff01 * one, 0x7ffffffe);
}

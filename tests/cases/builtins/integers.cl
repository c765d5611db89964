// RUN: test
// ARG: buffer i64 0*14
// EXPECT: -1 0x7fffffffffffffff 0x8000000000000000 127 0 255 62 63 32 -2 -1 0x83 0x102 10
// ARG: buffer i64 -7 3 0x7fffffffffffffff 0x100000000
kernel void test(global long *out, global const long *in) {
  long a = in[0], b = in[1], most = in[2];
  out[0] = mul_hi(a, b);
  out[1] = mad_sat(most, b, a);
  out[2] = mad_sat(most, a, b);
  out[3] = add_sat((char)126, (char)b);
  out[4] = sub_sat((uchar)b, (uchar)a);
  out[5] = mad_sat((uchar16)(uchar)a, (uchar16)(uchar)b, (uchar16)1).sf;
  out[6] = clz(b), out[7] = popcount(most), out[8] = 63 - clz(in[3]);
  out[9] = hadd((int)a, (int)b), out[10] = rhadd((short)a, (short)(b + 1));
  out[11] = rotate((uchar)0x70, (uchar)(b + 2)) * 8 + 0x13;
  out[12] = upsample((uchar)1, (uchar)(b - 1));
  out[13] = abs_diff((int)a, (int)b);
}

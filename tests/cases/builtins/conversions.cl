// RUN: test
// ARG: buffer 0*11
// EXPECT: 2 3 -3 255 0 0x7fffffff 0 -128 0 65535 0xffffffff
// ARG: buffer f32 0*7
// EXPECT: 16777216 16777218 -16777218 16777216 0x3f800000 0x3f800001 65504
// ARG: buffer u16 0*6
// EXPECT: 0x3c00 0x3c01 0x7bff 0x7c00 0x8001 0x0001
// ARG: buffer f32 2.5 300 -1 1e20 nan 1.0001 -1e-10 6e-8
// ARG: value -200
// ARG: value 16777217
// ARG: value f64 1.00000001
kernel void test(global int *ints, global float *floats, global half *halves, global const float *in, int small, int big,
                 double close) {
  ints[0] = convert_int_rte(in[0]), ints[1] = convert_int_rtp(in[0]), ints[2] = convert_int_rtn(-in[0]);
  vstore2(convert_int2(convert_uchar2_sat(vload2(0, in + 1))), 0, ints + 3);
  ints[5] = convert_int_sat(in[3]), ints[6] = convert_int_sat(in[4]);
  ints[7] = convert_char_sat(small), ints[8] = convert_uint_sat(small), ints[9] = convert_ushort_sat(big);
  ints[10] = convert_uint_sat((ulong)small);
  floats[0] = convert_float_rtz(big), floats[1] = convert_float_rtp(big), floats[2] = convert_float_rtn(-big);
  floats[3] = convert_float_rte(big), floats[4] = convert_float_rtz(close), floats[5] = convert_float_rtp(close);
  vstore_half(in[5], 0, halves), vstore_half_rtp(in[5], 1, halves);
  vstore_half_rtz(in[3], 2, halves), vstore_half_rte(in[3], 3, halves);
  vstore_half2_rtn(vload2(3, in), 2, halves);
  floats[6] = vload_half(2, halves);
}

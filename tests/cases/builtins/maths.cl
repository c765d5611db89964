// Inputs come from a buffer, so that nothing is folded.
// RUN: precise
// ARG: buffer f32 0*12
// EXPECT: ulp=4 0.035748798 1.6516363e38 9.536739e-7 -0.99532227 ulp=16 -8 24 ulp=0 1 5e20 -3 -0 0.99999994 -1
// ARG: buffer f32 100000 88 1.000001 -2 3 5 1e10 3e20 4e20 -2.5 -0.3 -1e-10
// RUN: outputs
// ARG: buffer f32 0*8
// EXPECT: 0.5 0.75 -0.5 -2 -1 ulp=4 0.9092974 -0.41614684
// ARG: buffer 0*3
// EXPECT: 4 -1 4
// ARG: buffer f32 8 0.375 -2.5 11 3 2
// RUN: fused
// ARG: buffer f32 0x3f800001 0x3f800001 0xbf800002  0x7f000000 3 0xff7fffff  0x3f800800 0x3f800800 0x00800000  2 3 -6
// EXPECT: 0x28800000 _ _  0x7f000001 _ _  0x3f801001 _ _  0
// ARG: buffer f64 0x3ff0000000000001 0x3ff0000000000001 0xbff0000000000002
// EXPECT: 0x3970000000000000
kernel void precise(global float *out, global const float *in) {
  out[0] = sin(in[0]), out[1] = exp(in[1]), out[2] = log(in[2]), out[3] = erf(in[3]);
  out[4] = pow(in[3], in[4]), out[5] = tgamma(in[5]), out[6] = fmod(in[6], in[4]);
  out[7] = round(length((float2)(in[7], in[8])) / 1e20f) * 1e20f;
  out[8] = round(in[9]), out[9] = round(in[10]);
  out[10] = fract(in[11], out + 11);
}

kernel void outputs(global float *out, global int *whole, global const float *in) {
  int2 exponents;
  vstore2(frexp(vload2(0, in), &exponents), 0, out);
  vstore2(exponents, 0, whole);
  out[2] = modf(in[2], out + 3);
  out[4] = remquo(in[3], in[4], whole + 2);
  out[5] = sincos(in[5], out + 6);
}

kernel void fused(global float *x, global double *y) {
  for (int i = 0; i < 12; i += 3) x[i] = fma(x[i], x[i + 1], x[i + 2]);
  y[0] = fma(y[0], y[1], y[2]);
}

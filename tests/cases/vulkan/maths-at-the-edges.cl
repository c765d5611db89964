// Overflow, underflow, and the signs of zeros.
// TARGETS: vulkan
// ARG: buffer f64 0*6
// EXPECT: f64 0 -inf inf nan -0 -0
// ARG: buffer f32 0*4
// EXPECT: f32 ulp=4 57.5646273 inf ulp=0 0 -0
// ARG: buffer f64 0.75 1e150 -3 1000000001 nan -0
// ARG: buffer f32 -1e-25 -inf 3 -300.5
kernel void test(global double *wide, global float *narrow, global double *x, global float *y) {
  wide[0] = pow(x[0], x[1]);
  wide[1] = pow(x[2], x[3]);
  wide[2] = ldexp(x[1], INT_MAX);
  wide[3] = ldexp(x[4], -3);
  wide[4] = sin(x[5]);
  wide[5] = expm1(x[5]);
  narrow[0] = lgamma(y[0]);
  narrow[1] = lgamma(y[1]);
  narrow[2] = sinpi(y[2]);
  narrow[3] = tgamma(y[3]);
}

// libdevice's `fmod` scales a subnormal double for any operands, and its `pow` shifts by more than 63.
// ARG: buffer f64 0*2
// EXPECT: f64 0.09999999999999995 inf
// ARG: buffer f64 1 0.1 -1000 9223372036854775808
extern "C" __global__ void test(double *out, const double *in) {
  out[0] = fmod(in[0], in[1]);
  out[1] = pow(in[2], in[3]);
}

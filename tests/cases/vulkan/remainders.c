// Each remainder is exact, however large its quotient. The values are those of exact rational arithmetic.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// ARG: buffer f64 0*4
// EXPECT: f64 0.08143877635623653 -0.08143877635623653 0.08143877635623653 0
// ARG: buffer f64 7e200 13.7
double fmod(double, double), remainder(double, double), remquo(double, double, int *);

void test(double *out, const double *in) {
  int quotient;
  out[0] = fmod(in[0], in[1]);
  out[1] = remainder(-in[0], in[1]);
  out[2] = remquo(in[0], -in[1], &quotient);
  out[3] = quotient % 8;
}

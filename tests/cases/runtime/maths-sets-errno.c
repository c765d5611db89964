// BUILD: clang-22 -target x86_64-linux-gnu -fhosted -fmath-errno -O0
// BUILD: clang-22 -target x86_64-linux-gnu -fhosted -fmath-errno -O2
// FLAGS: --entry test
// EXPECT: 33 34 34 34 0 0 0 33
int *__errno_location(void);
float logf(float), expf(float);
double sqrt(double);

#define ERROR_OF(call) (*__errno_location() = 0, result = call, *__errno_location())

void test(int *out, const int *in) {
  volatile float result;
  double (*volatile root)(double) = sqrt;
  out[0] = ERROR_OF(logf(-in[0]));
  out[1] = ERROR_OF(logf(in[0] - 1));
  out[2] = ERROR_OF(expf(in[0] * 1000));
  out[3] = ERROR_OF(expf(in[0] * -1000));
  out[4] = ERROR_OF(logf(in[0]));
  out[5] = ERROR_OF(expf(in[0] * __builtin_inff()));
  out[6] = ERROR_OF(logf(in[0] * __builtin_nanf("")));
  out[7] = ERROR_OF(root(-in[0]));
}

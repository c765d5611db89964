// A float is not where an integer would be, so that call panics and never goes to the other function.
// FLAGS: --entry test --abi panics
// RUN: test
// ARG: buffer 0
// EXPECT: 8
// ARG: buffer 0
// RUN: test
// ARG: buffer 0
// ARG: buffer 1
// PANICS: a call through a pointer to no function of its type
typedef int (*Function)(int);

static int next(int x) { return x + 1; }
static float half(float x) { return x / 2; }
static const Function table[] = {next, (Function)half};

void test(int *out, const int *in) { *out = table[*in](7); }

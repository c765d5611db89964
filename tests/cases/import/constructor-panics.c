// FLAGS: --entry test --abi panics
// PANICS: it called `abort`
_Noreturn void abort(void);
static volatile int is_broken = 1;

__attribute__((constructor)) static void check(void) {
  if (is_broken) abort();
}

void test(int *out, const int *in) { out[0] = 1; }

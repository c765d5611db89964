// A format with no translation is a panic, and no refusal, where the call may be given another.
// FLAGS: --entry test --abi panics
// RUN: test
// ARG: buffer 0
// ARG: buffer 0
// PRINTS: 0
// RUN: test
// ARG: buffer 0
// ARG: buffer 1
// PANICS: which has a `*` whose argument is not a constant
int printf(const char *, ...);

void test(int *out, const int *in) { printf(*in ? "%*d\n" : "%d\n", *in, 5); }

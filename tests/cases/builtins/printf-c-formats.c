// OpenCL's printf has no `*`, no numbered arguments, and of these lengths only `l`.
// FLAGS: --entry test
// PRINTS: [   3] [7] [3  ] [abc] [ab]
// PRINTS: [4] [-5000000000] [-2] [9] [1.50] [44]
// PRINTS: two 1 [3   ] 100%
// PRINTS: wide 8589934592
// PRINTS: plain 1
int printf(const char *, ...);

void test(int *out, const int *in) {
  printf("[%*d] [%d] [%*d] [%.*s] [%.*s]\n", 4, in[2], 7, -3, in[2], 3, "abcdef", -1, "ab");
  printf("[%zu] [%lld] [%td] [%'ju] [%.2lf] [%hhd]\n", sizeof *out, in[4] * -1000000000LL, in - (in + in[1]), 9L, 1.5, 300);
  printf("%2$s %1$d [%3$--4d] 100%%\n", in[0], "two", in[2]);
  for (int i = 0; i < in[1]; i++) printf(in[i] == 1 ? "wide %llu\n" : "plain %lu\n", i ? 1 : 1ULL << 33);
}

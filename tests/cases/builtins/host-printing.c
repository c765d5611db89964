// BUILD: clang-22 -target x86_64-linux-gnu -fhosted -O2
// FLAGS: --entry test
// PRINTS: start
// PRINTS: 2 words!
int printf(const char *, ...);

void test(int *out, const int *in) {
  printf("start\n");
  printf("%d %s", in[1], "words");
  printf("!");
  printf("\n");
}

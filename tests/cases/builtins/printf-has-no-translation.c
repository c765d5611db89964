// FLAGS: --entry test
// REFUSED: printf cannot print "%.*s\n", which has a `*` whose argument is not a constant
// REFUSED: which has %n
// REFUSED: which has wide characters
int printf(const char *, ...);

void test(int *out, const int *in) {
  printf("%.*s\n", in[2], "abcdef");
  printf("abc%n\n", out);
  printf("%ls\n", L"wide");
}

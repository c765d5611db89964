// The string functions that the optimiser makes of `sprintf`, `strcat` and `strstr`.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 3 1 3 1 2 5 0x62636261 0x63
typedef unsigned long size_t;
char *strcpy(char *, const char *), *stpcpy(char *, const char *), *strchr(const char *, int);
void *mempcpy(void *, const void *, size_t);
size_t strnlen(const char *, size_t);

void test(unsigned *out, unsigned *in) {
  char word[4] = {'a' - 1 + in[0], 'b', 'c', 0}, copy[8], *text = (char *)(out + 6);
  out[0] = stpcpy(copy, word) - copy;
  out[1] = strchr(copy, 'b') - copy;
  out[2] = strchr(copy, 0) - copy;
  out[3] = strchr(copy, 'z') == 0;
  out[4] = strnlen(copy, in[1]);
  strcpy(mempcpy(text, word, 3), word + 1);
  out[5] = strnlen(text, 20);
}

// Code for x86 copies text a word at a time, and its IR claims an alignment that the pointers lack.
// TARGETS: vulkan
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: u8 45 45 45 0 0 0 2 0 0 0 3 0
void test(char *out, const char *in) {
  char *to = out;
  for (int i = 0; i < in[8]; i++) *to++ = '-';
  const char *from = in + in[0];
  for (int i = 0; i < in[4]; i++, to += 4, from += 4) *(volatile unsigned *)to = *(const volatile unsigned *)from;
}

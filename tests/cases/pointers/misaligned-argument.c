// The steps of a pointer are followed into a helper, which sees only a pointer to words.
// TARGETS: vulkan
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 33554432 131072
__attribute__((noinline)) static unsigned word_at(const volatile unsigned *pointer) { return *pointer; }

void test(unsigned *out, const unsigned *in) {
  out[0] = word_at((const unsigned *)((const char *)in + in[0]));
  out[1] = word_at((const unsigned *)((const short *)in + in[0]));
}

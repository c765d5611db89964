// A cursor of bytes beside it costs an aligned pointer nothing: no word is put together from two.
// FLAGS: --entry test
// BUILD: clang-22 -O1 -target x86_64-linux-gnu
// ASM-NOT[vulkan]: OpBitwiseOr
// ASM-NOT[opencl]: OpCopyMemorySized
// EXPECT: 5
struct Cursors { const unsigned char *bytes; const unsigned *words; };

__attribute__((noinline)) static void advance(volatile struct Cursors *cursors, unsigned count) {
  cursors->bytes += count;
  cursors->words += count;
}

void test(unsigned *out, const unsigned *in) {
  volatile struct Cursors cursors = {(const unsigned char *)in, in};
  advance(&cursors, in[3]);
  *out = *cursors.words;
}

// A weak symbol that no input defines is null, and one that an input defines is there.
// BUILD: clang-22 -target x86_64-linux-gnu -O0
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test
// LINK: inputs/no-layout.ll
// EXPECT: 5 9 1
__attribute__((weak)) unsigned hook(unsigned), one(void);
__attribute__((weak)) extern unsigned setting;

void test(unsigned *out, const unsigned *in) {
  out[0] = hook ? hook(in[4]) : in[4];
  out[1] = &setting ? setting : 9;
  out[2] = one ? one() : 0;
}

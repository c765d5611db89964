// A pointer to any of many strings, or to any of many variables, is an offset into one array of each kind.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -fno-pic
// FLAGS: --entry test
// EXPECT: 505 536 426 120 214 426 127 536 232 120 529 426
// ASM[vulkan]: OpName ... "constants"
// ASM-NOT[vulkan]: OpSwitch
static const char *const words[] = {"one", "three", "fifteen", "x", "seventy", "nine"};

void test(unsigned *out, const unsigned *in) {
    char a[] = "ab", b[] = "cdefg", c[] = "h", d[] = "ijkl", e[] = "mn";
    char *variables[] = {a, b, c, d, e};
    for (unsigned i = 0; i < in[11]; i++) {
        *variables[i % 5] += *words[in[i] % 6] - 'a';
        const char *either = in[i] % 2 ? variables[in[i] % 5] : words[i % 6];
        while (*either) out[i] += *either++;
    }
}

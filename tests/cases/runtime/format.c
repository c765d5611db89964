// `snprintf` is compared with the text that C requires, and `sscanf` reads some back.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target aarch64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0 0 9 0 4 12 255 0x40200000 99
typedef __SIZE_TYPE__ size_t;
int snprintf(char *, size_t, const char *, ...), sscanf(const char *, const char *, ...);
int strcmp(const char *, const char *);

void test(unsigned *out, const unsigned *in) {
    char text[64];
    snprintf(text, sizeof text, "%+d|%-4u|%#06x|%lld|%.2s|%3c|%%", in[0], in[1], in[30], -(1ll << 40), "abc", 'z');
    out[0] = strcmp(text, "+1|2   |0x001f|-1099511627776|ab|  z|%");
    snprintf(text, sizeof text, "%.2f|%8.1e|%g|%g|%.0f|%f", 2.675, 12345.0, 0.0001, 1e-5, 2.5, -__builtin_inf());
    out[1] = strcmp(text, "2.67| 1.2e+04|0.0001|1e-05|2|-inf");
    out[2] = snprintf(text, 5, "%d", 123456789);
    out[3] = strcmp(text, "1234");
    out[4] = sscanf("12, ff 2.5 abc1", "%d,%x %f %[a-z]", out + 5, out + 6, (float *)out + 7, text);
    out[8] = text[2];
}

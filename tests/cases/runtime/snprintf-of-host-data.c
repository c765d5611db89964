// `%s` would follow the number as a pointer, but only the format can say whether it does.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: u8 51 44 55 0
#include <stdio.h>
void test(char *out, const int *in) { snprintf(out, 8, "%d,%d", in[2], in[6]); }

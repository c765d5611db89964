// A table of hundreds of strings becomes a table of offsets into one array.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// TARGETS: vulkan
// FLAGS: --entry test
// EXPECT: 101 214 649
// ASM: OpName ... "strings"
#define TEN(start) start "0", start "1", start "2", start "3", start "4", start "5", start "6", start "7", start "8", start "9"
#define FIFTY(start) TEN(start "0"), TEN(start "1"), TEN(start "2"), TEN(start "3"), TEN(start "4")

static const char *const numbers[] = {FIFTY("1"), FIFTY("2"), FIFTY("3"), FIFTY("4"), FIFTY("5"), FIFTY("6")};

int atoi(const char *);

void test(unsigned *out, const unsigned *in) {
    out[0] = atoi(numbers[in[0]]);
    out[1] = atoi(numbers[in[63]]);
    out[2] = atoi(numbers[300 - in[0]]);
}

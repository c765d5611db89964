// A function whose address is in `.init_array` is a constructor, in the order of its section's number.
// FLAGS: --entry test
// EXPECT: 42
static int value = 1;

static void first(int argc, char **argv) { value += 20; }
static void second(void) { value *= 2; }

__attribute__((used, section(".init_array"))) static void (*later[])(void) = {second};
__attribute__((used, section(".init_array.00200"))) static void (*earlier)(int, char **) = first;

void test(int *out, const int *in) { out[0] = value; }

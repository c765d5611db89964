// A linker would define this weak symbol, so it is not null.
// TARGETS: vulkan
// FLAGS: --entry test
// REFUSED: __start_entries
__attribute__((used, section("entries"))) static const int entry = 3;
extern const int __start_entries[] __attribute__((weak));

void test(int *out, const int *in) { out[0] = __start_entries ? __start_entries[0] : 0; }

// TARGETS: opencl
// FLAGS: --entry test --with SPV_INTEL_function_pointers
// ASM: 424242
struct hooks { int count; void (*done)(int *); };
void install(struct hooks *);
static void done(int *out) { *out = 424242; }
void test(int *out) {
  struct hooks hooks = {*out, done};
  install(&hooks);
}

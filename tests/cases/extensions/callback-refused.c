// TARGETS: opencl
// FLAGS: --entry test
// REFUSED: gives a function to another module
// REFUSED: --with SPV_INTEL_function_pointers
struct hooks { int count; void (*done)(int *); };
void install(struct hooks *);
static void done(int *out) { *out = 424242; }
void test(int *out) {
  struct hooks hooks = {*out, done};
  install(&hooks);
}

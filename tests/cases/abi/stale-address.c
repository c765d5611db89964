// A variable keeps the address of the first launch's buffer. The second launch is given another in its place.
// TARGETS: vulkan
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-22 -O2 --target=wasm32
// FLAGS: --entry test
// RUN:
// ARG: buffer 0
// EXPECT: 5
// ARG: buffer 5
// RUN:
// ARG: buffer 0
// ARG: buffer 6
// PANICS: only an earlier launch was given
static const unsigned *first;

void test(unsigned *out, const unsigned *in) {
  if (!first) first = in;
  *out = *first;
}

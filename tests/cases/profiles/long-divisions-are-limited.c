// Each lane's division becomes a loop. The growth is refused as it happens, before it can use up the memory.
// TARGETS: vulkan
// BUILD: clang-22 -O1
// FLAGS: --entry test --profile android
// REFUSED: legalisation takes a function past the limit
typedef unsigned long Lanes __attribute__((vector_size(32768)));
#define TEN(step) step step step step step step step step step step

void test(Lanes *out, const Lanes *in) {
  Lanes x = in[0], y = in[1];
  TEN(TEN(x = x / y + y;))
  *out = x;
}

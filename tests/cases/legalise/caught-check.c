// A check that would be caught cannot be a panic.
// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -fhosted -std=c++17 -O2
// FLAGS: --entry test
// REFUSED: cannot unwind
#include <array>

extern "C" void test(unsigned *out, const std::array<unsigned, 4> *in) {
  try {
    out[0] = in->at(out[0]);
  } catch (...) {
    out[0] = 1;
  }
}

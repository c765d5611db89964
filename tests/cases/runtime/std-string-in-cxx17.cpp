// TARGETS: vulkan
// BUILD: clang-22 -O2 -std=c++17
// FLAGS: --entry test
// REFUSED: -std=c++23
#include <string>

extern "C" void test(unsigned *out, const unsigned *in) { out[0] = std::string(in[0], 'a').append("b").size(); }

// A constructor that allocates runs on the device, once, however many invocations and launches there are.
// BUILD: clang-22 -O2
// FLAGS: --entry test
// RUN: test global=64 local=32
// ARG: buffer 0*64
// EXPECT: 31*64
// RUN: test global=64 local=32
// ARG: buffer 0*64
// EXPECT: 31*64
#include <vector>

extern "C" unsigned long spv_global_id(unsigned);

static unsigned constructions;
static std::vector<unsigned> table{10, 20, 30, ++constructions};

extern "C" void test(unsigned *out) { out[spv_global_id(0)] = table[2] + constructions; }

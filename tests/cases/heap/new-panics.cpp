// `new` cannot throw, so a full heap is a panic. The form that does not throw gives null.
// FLAGS: --entry test --heap-size 256
// EXPECT: 7 1 0
// PANICS: --heap-size
#include <new>

extern "C" void test(unsigned *out, const unsigned *in) {
    unsigned *volatile small = new unsigned[in[3]]{4, 5, 6, 7};
    out[0] = small[3];
    unsigned *volatile large = new (std::nothrow) unsigned[in[63]];
    out[1] = large == nullptr;
    large = new unsigned[in[63]];
    out[2] = 1;
}

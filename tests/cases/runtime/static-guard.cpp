// One invocation initialises the static, and all the others wait for it, those of its own subgroup too.
// FLAGS: --entry test
// RUN: test global=256 local=64
// ARG: buffer 0*256
// EXPECT: 42*256
// ARG: buffer 41
// EXPECT: 42
extern "C" unsigned long spv_global_id(unsigned);

extern "C" void test(unsigned *out, unsigned *counter) {
    static unsigned first = ++*counter;
    out[spv_global_id(0)] = first;
}

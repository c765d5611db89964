// Each arm has a copy of the sum, and the odd lanes have another operation ahead of it.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// TARGETS: vulkan
// FLAGS: --entry test
// RUN: test global=4 local=4
// EXPECT: 24 13 24 13
unsigned long spv_local_id(unsigned);
unsigned __spirv_GroupNonUniformIAdd(int scope, int operation, unsigned);
unsigned __spirv_GroupNonUniformUMax(int scope, int operation, unsigned);
enum { SUBGROUP = 3, REDUCE = 0 };

void test(unsigned *out, const unsigned *in) {
    unsigned t = spv_local_id(0);
    if (t % 2) {
        unsigned most = __spirv_GroupNonUniformUMax(SUBGROUP, REDUCE, in[t]);
        out[t] = __spirv_GroupNonUniformIAdd(SUBGROUP, REDUCE, most) + 1;
    } else {
        out[t] = __spirv_GroupNonUniformIAdd(SUBGROUP, REDUCE, in[t]) * 2;
    }
}

// Each work item recurses to its own depth, in SPIR's own address spaces.
// RUN: test global=8
// EXPECT: 1 1 2 3 5 8 13 21
static uint paths(global const uint *steps, uint n) {
    uint count = n == 0;
    for (uint i = 0; i < 2; i++)
        if (steps[i] <= n) count += paths(steps, n - steps[i]);
    return count;
}

kernel void test(global uint *out, global const uint *in) { out[get_global_id(0)] = paths(in, get_global_id(0)); }

// Each invocation goes far deeper than private memory holds, twice, with values of every width in its frames. One frame
// reads another through a pointer. The result is that of the same sums, computed by a loop.
// FLAGS: --entry test
// RUN: test global=64 local=32
// ARG: buffer 7*64
// EXPECT: 0*64
// ARG: value 500
// REFLECTION[vulkan]: "variable_buffer"
#include <stdint.h>
extern "C" uint64_t spv_global_id(unsigned);

struct Link { const Link *up; uint8_t small; uint16_t marks[2]; };

static uint64_t descend(const Link *up, unsigned n, uint64_t wide, float half) {
    if (n == 0) {
        uint64_t sum = 0;
        for (unsigned i = 0; up; up = up->up, i++) sum += up->small + up->marks[i & 1];
        return sum;
    }
    Link here = {up, uint8_t(n), {uint16_t(n * 3), uint16_t(n * 5)}};
    return descend(&here, n - 1, wide * 3 + 1, half + 1) * 7 + wide + unsigned(half);
}

static uint64_t by_loop(unsigned n, uint64_t wide) {
    uint64_t sum = 0, weight = 1, marks = 0;
    for (unsigned i = 0; i < n; i++, weight *= 7, wide = wide * 3 + 1) {
        sum += weight * (wide + i);
        marks += uint8_t(i + 1) + (i + 1) * (i & 1 ? 5 : 3);
    }
    return sum + weight * marks;
}

extern "C" void test(unsigned *is_wrong, unsigned depth) {
    unsigned id = spv_global_id(0);
    is_wrong[id] = 0;
    for (unsigned n = depth - id; n > 200; n -= 200) is_wrong[id] += descend(nullptr, n, id, 0.5f) != by_loop(n, id);
}

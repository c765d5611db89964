// The instructions of SSE and SSE2 that order or mask accesses, and those that ask about the processor.

#include "x86.h"

INSTRUCTION("sse.sfence", void, void) { __atomic_thread_fence(__ATOMIC_RELEASE); }
INSTRUCTION("sse2.lfence", void, void) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
INSTRUCTION("sse2.mfence", void, void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
INSTRUCTION("sse2.clflush", void, const void *line) {}
INSTRUCTION("sse2.pause", void, void) {}

INSTRUCTION("sse2.maskmov.dqu", void, I8 a, I8 mask, signed char *to) {
    EACH_LANE(a) if (mask[i] < 0) to[i] = a[i];
}

// The system saves no extended registers.
WHOLE("xgetbv", u64, 0, u32 which)

// `__builtin_cpu_supports` reads these, and zeros say that there are no features.
const u32 __cpu_model[4] = {0}, __cpu_features2[3] = {0};

void __cpu_indicator_init(void) {}

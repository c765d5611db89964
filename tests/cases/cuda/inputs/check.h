// For kernels that check themselves. Each thread leaves 1 in `out`, or else the line of the first check that failed.
// `in` holds 1, 2, 3 and so on, and `OPAQUE` uses it to hide a constant from the optimiser.
#define KERNEL extern "C" __attribute__((global)) void test(unsigned *out, const unsigned *in)
#define START(thread) unsigned &verdict = out[thread] = 1
#define CHECK(...) verdict = (__VA_ARGS__) || verdict != 1 ? verdict : __LINE__
#define OPAQUE(value) ((value) * (decltype(value))in[0])
// The bits that a statement of PTX leaves in `%0`.
#define RESULT(text, ...) ({ unsigned result; asm(text : "=r"(result) : __VA_ARGS__); result; })
#define SHORT_RESULT(text, ...) ({ unsigned short result; asm(text : "=h"(result) : __VA_ARGS__); result; })

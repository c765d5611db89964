// A constructor that changes the rounding changes what the kernel computes, so it cannot be left to the host.
// TARGETS: vulkan
// FLAGS: --entry test
// REFUSED: fesetround
int fesetround(int);

__attribute__((constructor)) static void upward(void) { fesetround(0x800); }

void test(int *out, const int *in) { out[0] = __builtin_rintf(in[0] / 4.0f); }

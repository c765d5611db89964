// A path that a device cannot take is a panic if the user asks, and the rest runs.
// BUILD: clang-22 -O2 -fexceptions
// FLAGS: --entry test --panic-on-unsupported
// WARNING: ...log_failure...is not defined, so it is a panic
// EXPECT: 1 0
// PANICS: is not defined
void log_failure(unsigned);

extern "C" void test(unsigned *out, const unsigned *in) {
    if (in[0] == 7) log_failure(in[1]);
    if (in[0] == 8) __asm__ volatile("syscall");
    out[0] = 1;
    if (in[0] == 1) throw 5;
    out[1] = 1;
}

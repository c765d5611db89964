// The message quotes an instruction that the table lacks.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// REFUSED: rdtsc
// REFUSED: --panic-on-unsupported
void test(unsigned *out) { __asm__ volatile("rdtsc" : "=a"(out[0]), "=d"(out[1])); }

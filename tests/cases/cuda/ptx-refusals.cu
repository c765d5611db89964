// A refusal blames the first thing that is at fault, and not a word that is only near it.
// BUILD: clang-22 -O2
// REFUSED: this form of the PTX instruction `unknown.u32` is not supported
// REFUSED: `earlier` is not declared in this statement
// REFUSED: `%smid` is not declared in this statement, and is no special register that is supported
// REFUSED: a device's clock cannot be read
// REFUSED: the address cannot be traced to a pointer
// REFUSED: barriers in memory are not supported
// REFUSED: the PTX cannot be read at `*`
// REFUSED: does not come from a `__shared__` variable
extern "C" __global__ void test(unsigned *out) {
  asm volatile("{ .reg .b32 cube; unknown.u32 cube, 1; } // once per clock");
  asm volatile("@earlier mov.u32 %0, 1;" : "=r"(out[0]));
  asm volatile("mov.u32 %0, %%smid;" : "=r"(out[1]));
  asm volatile("mov.u32 %0, %%clock;" : "=r"(out[2]));
  asm volatile("ld.local.u32 %0, [%1];" : "=r"(out[3]) : "r"(out[9]));
  asm volatile("{ .reg .pred p; wait%=: mbarrier.test_wait.b64 p, [%0], 0; @!p bra wait%=; }" : : "l"(out));
  asm volatile("mov.u32 %0, 2 * 3;" : "=r"(out[4]));
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(out[5]) : "r"(out[10]));
}

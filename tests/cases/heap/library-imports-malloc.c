// A library has no heap of its own. Whoever links it provides one.
// TARGETS: opencl
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// ASM: LinkageAttributes "malloc" Import
// ASM-NOT: __spv_heap
void *malloc(__SIZE_TYPE__);

void *make(unsigned count) { return malloc(4 * count); }

// A program's own allocator also serves the runtime's functions, and there is then no heap.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 98 4
// ASM-NOT: __spv_heap
char *strdup(const char *);

static char arena[64];
static unsigned used;

void *malloc(__SIZE_TYPE__ size) { return arena + (used += size) - size; }

void test(unsigned *out, const unsigned *in) {
    out[0] = strdup("abc")[in[0]];
    out[1] = used;
}

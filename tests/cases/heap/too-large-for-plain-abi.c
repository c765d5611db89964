// TARGETS: vulkan
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --heap-size 1048576 --host plain
// REFUSED: --heap-size
// REFUSED: --abi variables
void *malloc(__SIZE_TYPE__);

void test(unsigned *out, const unsigned *in) { out[0] = malloc(in[0]) != 0; }

// An undefined function could fill an exported variable, so the constructor that calls it is needed.
// TARGETS: vulkan
// FLAGS: --entry test
// REFUSED: load_table
int table[1];
void load_table(void);

__attribute__((constructor)) static void fill(void) { load_table(); }

void test(int *out, const int *in) { out[0] = table[0]; }

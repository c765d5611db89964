// LLVM unrolls this sort, and merges each round's last stores into one with a chosen address. Each goes back to its own
// edge, so that nothing is left to choose.
// TARGETS: vulkan
// BUILD: clang-22 -O3 -fno-vectorize -fno-slp-vectorize
// FLAGS: --entry test
// EXPECT: 2 3 4 5 7
// AFTER-COUNT: subscripts 0 icmp<eq>
void test(unsigned *out, const unsigned *in) {
    unsigned items[5];
    for (int i = 0; i < 5; i++) items[i] = in[(i * 5 + 3) % 7];
    for (int next = 1; next < 5; next++) {
        unsigned moving = items[next];
        int hole = next;
        for (; hole != 0 && items[hole - 1] > moving; hole--) items[hole] = items[hole - 1];
        items[hole] = moving;
    }
    for (int i = 0; i < 5; i++) out[i] = items[i];
}

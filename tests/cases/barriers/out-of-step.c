// Odd invocations pass one barrier more at the start, so they write a round later than the even ones read.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// RUN: test global=64 local=64
// EXPECT: 7 1 7 3 7 5 7*3 9 7 11 7 13 7 15 7 17 7 19 7 21 7 23 7 25 7 27 7 29 7 31 7 33 7 35 7 37 7 39 7 41 7 43 7 45
// EXPECT: 7 47 7 49 7 51 7 53 7 55 7 57 7 59 7 61 7 63
unsigned long spv_local_id(unsigned);
void spv_barrier(void);
extern unsigned spv_shared_slots[64];

void test(unsigned *out, const unsigned *in) {
    unsigned t = spv_local_id(0);
    spv_shared_slots[t] = 7;
    spv_barrier();
    if (t % 2) spv_barrier(), spv_barrier();
    spv_shared_slots[t] = in[t];
    spv_barrier();
    out[t] = spv_shared_slots[t ^ 1];
}

// Statements that only compute with registers, as maths and big-number libraries have them.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 3 8 2 0x05000000 3 0x40000000 11
void test(unsigned *out, const unsigned *in) {
    float root = in[8];
    __asm__("sqrtss %0, %0" : "+x"(root));
    double wide, rounded;
    __asm__("sqrtsd %1, %0" : "=x"(wide) : "x"((double)in[63]));
    __asm__("roundsd $9, %1, %0" : "=x"(rounded) : "x"(in[10] / 4.0));
    unsigned swapped = in[4], hidden = in[10];
    __asm__("bswap %0" : "+r"(swapped));
    unsigned long low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(1ul << 62), "r"((unsigned long)in[12]) : "cc");
    __asm__ volatile("" : "+r"(hidden));
    out[0] = root, out[1] = wide, out[2] = rounded, out[3] = swapped, out[4] = high, out[5] = low >> 32, out[6] = hidden;
}

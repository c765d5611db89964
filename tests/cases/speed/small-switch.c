// A switch with a few targets becomes branches. Two cases share one, and one leaves the loop.
// TARGETS: vulkan
// FLAGS: --entry test
// EXPECT: 11 33 33 25 125 126 0
// ASM-NOT: OpSwitch
void test(unsigned *out, const unsigned *in) {
    unsigned value = 1;
    for (unsigned i = 0;; i++) {
        switch (in[i]) {
        case 1: value += 10; break;
        case 2: value *= 3; break;
        case 3: case 40: break;
        case 4: value -= 8; break;
        case 5: value *= in[i]; break;
        case 7: return;
        default: value++;
        }
        out[i] = value;
    }
}

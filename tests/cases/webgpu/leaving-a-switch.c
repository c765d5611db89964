// naga takes a branch out of a loop, from inside a switch, to leave only the switch.
// TARGETS: webgpu
// FLAGS: --entry test
// EXPECT: 10 0 30 1 0 0 0
void test(unsigned *out, const unsigned *in) {
  for (unsigned i = 0; i < in[6]; i++) {
    switch (in[i]) {
    case 1: out[i] = 10; break;
    case 2: continue;
    case 3: out[i] = 30; break;
    case 5: return;
    default: out[i] = 1;
    }
  }
}

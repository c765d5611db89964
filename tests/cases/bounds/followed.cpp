// A pointer is followed through a call, a struct in memory, and a choice between a buffer and an array.
// FLAGS: --entry test --check-bounds
// RUN: test
// ARG: buffer 0*3
// EXPECT: 0 7 6
// ARG: buffer 1 3 1
// RUN: test
// ARG: buffer 0*3
// ARG: buffer 3 3 1
// PANICS: it wrote outside
// RUN: test
// ARG: buffer 0*3
// ARG: buffer 1 4 1
// PANICS: it read outside
// RUN: test
// ARG: buffer 0*3
// ARG: buffer 1 3 2
// PANICS: it read outside
struct View {
  unsigned *start;
  [[gnu::noinline]] unsigned &operator[](unsigned index) const { return start[index]; }
};

[[gnu::noinline]] static unsigned last(const unsigned *numbers, unsigned count) { return numbers[count - 1]; }

extern "C" void test(unsigned *out, const unsigned *in) {
  unsigned own[2] = {4, 5 * in[0]};
  View{out}[in[0]] = 7;
  out[2] = last(in, in[1]) + last(own, 1) + own[in[2]] - 4;
}

// Constructors run at compile time, in order of priority.
// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -O0
// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -O2 -fno-math-errno
// FLAGS: --entry test
// EXPECT: 1996959894 707 21 13 5
extern "C" float sinf(float);

struct Crc {
  unsigned table[256];
  Crc() {
    for (unsigned n = 0; n < 256; n++) {
      unsigned c = n;
      for (int k = 0; k < 8; k++) c = c & 1 ? 0xedb88320 ^ c >> 1 : c >> 1;
      table[n] = c;
    }
  }
  ~Crc() { table[0] = 1; }
} crc;

struct Wave {
  float samples[16];
  Wave() {
    for (int i = 0; i < 16; i++) samples[i] = sinf(3.14159265f * i / 4);
  }
} wave;

static unsigned digits;
struct Digit {
  Digit(unsigned digit) { digits = digits * 10 + digit; }
};
Digit second __attribute__((init_priority(300))) = 1;
Digit first __attribute__((init_priority(200))) = 2;

static unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static unsigned once() {
  static unsigned value = fibonacci(digits / 3);
  return value;
}
unsigned thirteen = (once(), once());

struct Pair {
  unsigned a, b;
};
static unsigned sum(Pair pair) { return pair.a + pair.b; }
unsigned five = sum({digits - 19, 3});

extern "C" void test(unsigned *out, const unsigned *in) {
  out[0] = crc.table[in[0]];
  out[1] = wave.samples[in[0]] * 1000;
  out[2] = digits;
  out[3] = thirteen;
  out[4] = five;
}

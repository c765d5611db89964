// A pointer into one argument comes back from memory as one into another, which starts lower in the same buffer, but
// only at an offset that the pointer may have in that one.
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// FLAGS: --entry test
// RUN:
// ARG: buffer 0*5
// EXPECT: 2 66 0 1 67
// ARG: buffer 1..129
// ARG: @1+256
// ARG: value 0
// RUN:
// ARG: buffer 0*5
// EXPECT: 66 2 0 1 3
// ARG: buffer 1..129
// ARG: @1+256
// ARG: value 1
// RUN:
// ARG: buffer 0*5
// EXPECT: 2 12 0 0 13
// ARG: buffer 1..129
// ARG: buffer 11..19
// ARG: value 0
typedef struct { unsigned key, value, spare; } Entry;

void test(unsigned *out, const Entry *entries, const unsigned *words, unsigned which) {
  const unsigned *volatile both[2] = {&entries[which >> 1].value, words + 1};
  out[0] = *both[which];
  out[1] = *both[!which];
  out[2] = both[0] == both[1];
  out[3] = both[1] - (const unsigned *)entries == 65;
  out[4] = both[!which][1];
}

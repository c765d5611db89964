// An address that is only stored to a buffer, or only compared by an atomic, is still that of the buffer that was bound.
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// FLAGS: --entry test
// RUN:
// ARG: buffer 0*4
// EXPECT: 1 1 1 1
// ARG: buffer 5*8
// ARG: @1+0
// ARG: null
// ARG: null
// ARG: buffer 0
// ARG: @5+0
// RUN:
// ARG: buffer 0*4
// EXPECT: 0 0 0 0
// ARG: buffer 5*8
// ARG: @1+0
// ARG: buffer 0
// ARG: buffer 0
// ARG: buffer 0
// ARG: buffer 0
#define EXCHANGE(slot, expected, new) __atomic_compare_exchange_n(slot, expected, new, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

void test(int *out, int **written, int **read, int *stored, int *tested, int *one, int *other) {
  written[0] = stored;
  out[0] = read[0] == 0;
  out[1] = ((long *)read)[0] == 0;
  int *slot = tested, *expected = 0;
  out[2] = EXCHANGE(&slot, &expected, out);
  int *second_slot = one, *second_expected = other;
  out[3] = EXCHANGE(&second_slot, &second_expected, out);
}

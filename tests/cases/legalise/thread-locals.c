// Each invocation starts with its own copy of a thread-local variable, which its helpers share.
// BUILD: clang-22 -target x86_64-linux-gnu -O0
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test
// RUN: test global=4 local=4
// EXPECT: 114 126 138 150
unsigned spv_global_id(unsigned axis);
void spv_barrier(void);

static const unsigned steps[] = {10, 20};
static _Thread_local unsigned total = 100;
static _Thread_local struct { const unsigned *step; unsigned seen[3]; } state = {steps, {0, 0, 2}};

__attribute__((noinline)) static void add(unsigned value) {
  total += value * *state.step;
  state.seen[value % 2] += value;
}

__attribute__((noinline)) static void add_through(unsigned value) { add(value); }

void test(unsigned *out, unsigned *in) {
  unsigned i = spv_global_id(0);
  add_through(in[i]);
  spv_barrier();
  out[i] = total + 2 * state.seen[in[i] % 2] + state.seen[2];
}

// One variable twice in a call, the largest float, and a kernel with a name that WGSL reserves.
// TARGETS: webgpu
// BUILD: clang-22 -O2
// FLAGS: --workgroup-size 1
// RUN: loop
// EXPECT: 3 4 0x7f7fffff
// WGSL-NOT: fn step
// WGSL: 0x1.fffffep+127f
// WGSL: fn loop_(
typedef struct { uint sum, last; } State;

__attribute__((noinline)) static void step_on(volatile State *to, volatile const State *from) {
  to->sum = from->sum + from->last;
  to->last = 2 * from->last;
}

kernel void loop(global uint *out, global uint *in) {
  State state = {in[0], in[1]}, other = {0, 0};
  step_on(&state, &state);
  step_on(&other, &state);
  out[0] = state.sum, out[1] = state.last;
  out[2] = as_uint((other.sum - 6) * FLT_MAX);
}

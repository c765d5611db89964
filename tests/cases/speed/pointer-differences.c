// A distance within one object is computed in 32 bits, with its sign.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// FLAGS: --entry test
// EXPECT: i32 3 -3 -2 4
// ASM-NOT: OpCapability Int64
typedef struct { unsigned a, b, c; } Triple;

__attribute__((noinline)) static const Triple *find(const Triple *at, unsigned wanted) {
  while (at->a != wanted) at++;
  return at;
}

void test(int *out, const Triple *in) {
  const Triple *near = find(in, in->b * 2), *far = find(in, in->c + 10);
  out[0] = far - near;
  out[1] = near - far;
  const unsigned *stack[4];
  for (unsigned k = 0; k < in->c; k++) stack[k] = &in[k].b;
  out[2] = (stack[in->a - 1] - stack[in->a]) + 1;
  out[3] = stack[in->a] - &in->a;
}

// RUN: test
// ARG: value -3
// ARG: value f32 1.5
// PRINTS: -3 is odd, 100%
// PRINTS: 1.50 ffffffffff 1,2,-3
kernel void test(int n, float x) {
  printf("%d is %s, 100%%\n", n, "odd");
  printf("%.2f %lx %v3hd\n", x, 0xfffffffffcL - n, (short3)(1, 2, n));
}

// A constant exponent serves each lane of a vector, and a negative one takes a reciprocal first.
// TARGETS: vulkan
// ARG: buffer f32 2 -0.5 -0 inf 2 3 -2 -1 2 2 2 2
// EXPECT: f32 0.125 -8 -inf 0 16 81 16 1 2 4 8 0.5
kernel void test(global float4 *x) {
  x[0] = pown(x[0], -3);
  x[1] = pow(x[1], 4.0f);
  x[2] = pow(x[2], (float4)(1, 2, 3, -1));
}

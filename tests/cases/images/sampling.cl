// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-15 -O0 -Xclang -no-opaque-pointers
// RUN: test
// ARG: buffer f32 0*6
// EXPECT: 6 4 1.5 7 2 0
// ARG: image 2d 4,2 r f32 0..8
// ARG: sampler normalized repeat nearest
// ARG: image 3d 2,2,2 r f32 0..8
// ARG: image 2d-array 1,1,3 r f32 0..3
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__attribute__((noinline)) static float at(read_only image2d_t image, sampler_t sampler, float x, float y) {
  return read_imagef(image, sampler, (float2)(x, y)).x;
}

kernel void test(global float *out, read_only image2d_t plane, sampler_t given, read_only image3d_t volume,
                 read_only image2d_array_t layers) {
  out[0] = read_imagef(plane, edge, (int2)(2, 9)).x;
  out[1] = at(plane, given, 1.1f, 0.6f);
  out[2] = at(plane, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR, 2, 0.5f);
  out[3] = read_imagef(volume, edge, (int4)(1, 1, 1, 0)).x;
  out[4] = read_imagef(layers, edge, (int4)(0, 0, 2, 0)).x;
  out[5] = read_imagef(plane, (int2)(0, 0)).x;
}

// A whole coordinate is the edge of a texel, and the nearest texel there is the one that starts at it.
// RUN: test global=41
// ARG: buffer 0*41
// EXPECT: 0..41
// ARG: image 3d 41,1,2 r u32 0..41 0..41
constant sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void test(global uint *out, read_only image3d_t volume) {
  int x = get_global_id(0);
  out[x] = read_imageui(volume, plain, (float4)(x, 0, 1, 0)).x;
}

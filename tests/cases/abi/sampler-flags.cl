// One sampler argument reads a volume and a plane, by texels and then by normalised coordinates.
// FLAGS: --abi sampler-flags
// FLAGS:
// RUN:
// ARG: buffer 0 0
// EXPECT: 5 15
// ARG: image 3d 3,1,2 r u32 0..6
// ARG: image 2d 3,2 r u32 10..16
// ARG: sampler nearest clamp-to-edge
// ARG: value f32 2 1
// RUN:
// ARG: buffer 0 0
// EXPECT: 4 14
// ARG: image 3d 3,1,2 r u32 0..6
// ARG: image 2d 3,2 r u32 10..16
// ARG: sampler normalized nearest clamp-to-edge
// ARG: value f32 0.5 0.75
kernel void test(global uint *out, read_only image3d_t volume, read_only image2d_t plane, sampler_t sampler, float2 at) {
  out[0] = read_imageui(volume, sampler, (float4)(at.x, 0, at.y, 0)).x;
  out[1] = read_imageui(plane, sampler, at).x;
}

// TARGETS: vulkan
// WARNING: this sampler argument reads a volume or an array, so it must be normalised
// WARNING: --abi sampler-flags
kernel void test(global uint *out, read_only image3d_t volume, sampler_t sampler, float4 at) {
  *out = read_imageui(volume, sampler, at).x;
}

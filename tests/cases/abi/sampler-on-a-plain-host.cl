// TARGETS: vulkan
// FLAGS: --host plain
// REFUSED: this sampler argument reads a volume or an array
// REFUSED: --abi sampler-flags
kernel void test(global uint *out, read_only image3d_t volume, sampler_t sampler, float4 at) {
  *out = read_imageui(volume, sampler, at).x;
}

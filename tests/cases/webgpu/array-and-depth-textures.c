// naga reads neither the layers nor the gather from SPIR-V as they are meant.
// TARGETS: webgpu
// WARNING: give it the module as WGSL
// WGSL: textureNumLayers
// WGSL: textureLoad
// WGSL: textureGather
enum { LAYERS = 1 + 4, DEPTHS = 1 + 16 };
void *spv_texture(int, int, int), *spv_sampler(int, int);
void spv_texture_size(int, void *, int, int *), spv_fetch(int, void *, int *, int, float *);
void spv_gather(int, void *, void *, float *, int, float *), spv_output_f32(float *, int, int, int);

void spv_entry_fragment_main(void) {
  int index[3];
  float texel[4], depths[4];
  spv_texture_size(LAYERS, spv_texture(LAYERS, 0, 0), 0, index);
  spv_fetch(LAYERS, spv_texture(LAYERS, 0, 0), index, 0, texel);
  spv_gather(DEPTHS, spv_texture(DEPTHS, 0, 1), spv_sampler(0, 2), texel, 0, depths);
  spv_output_f32(depths, 0, 4, 0);
}

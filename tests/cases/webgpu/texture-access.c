// A browser refuses most formats for a texture that may be both read and written.
// TARGETS: webgpu
// WGSL: texture_storage_2d<rgba8unorm,read>
// WGSL: texture_storage_2d<rgba8unorm,write>
enum { RGBA8 = 1 + 128 + 256 * 4 };
void *spv_texture(int, int, int);
void spv_fetch(int, void *, int *, int, float *), spv_store(int, void *, int *, float *);

void spv_entry_fragment_main(void) {
  int index[] = {0, 0};
  float texel[4];
  spv_fetch(RGBA8, spv_texture(RGBA8, 0, 0), index, 0, texel);
  spv_store(RGBA8, spv_texture(RGBA8, 0, 1), index, texel);
}

// BUILD: clang-22 -O2
// REFUSED: this texture or surface object is not an argument of the kernel
extern "C" __global__ void test(float *out, const cudaTextureObject_t *textures) { *out = tex1D<float>(textures[1], 0); }

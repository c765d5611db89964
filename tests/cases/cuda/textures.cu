// An object becomes an image in its own place, and a texture's sampler follows the kernel's own arguments.
// FLAGS: --abi sampler-flags
// RUN: filter global=2 local=2
// ARG: image 2d 2,2 r f32 0 4 8 12
// ARG: buffer f32 0*2
// EXPECT: f32 2 10
// ARG: sampler clamp-to-edge linear
// RUN: layers
// ARG: buffer i32 0*4
// EXPECT: i32 -7 30 0 0
// ARG: image 2d-array 1,1,2 rgba i32 1 2 3 4 5 6 -7 8
// ARG: image buffer 3 r u32 10 20 30
// ARG: sampler clamp-to-edge nearest
// RUN: shift global=3 local=3
// ARG: image 2d 2,2 r u32 1 2 3 4
// EXPECT: 1 2 20 120
__device__ __noinline__ float between(cudaTextureObject_t texture, int row) { return tex2D<float>(texture, 1, row + 0.5f); }

extern "C" __global__ void filter(cudaTextureObject_t texture, float *out) { out[threadIdx.x] = between(texture, threadIdx.x); }

extern "C" __global__ void layers(int *out, cudaTextureObject_t layered, cudaTextureObject_t linear) {
  out[0] = tex2DLayered<int4>(layered, 0.5f, 0.5f, 1).z;
  out[1] = tex1Dfetch<unsigned>(linear, 2);
  out[2] = tex1Dfetch<unsigned>(linear, 3);
}

extern "C" __global__ void shift(cudaSurfaceObject_t surface) {
  int x = 4 * threadIdx.x;
  unsigned right = surf2Dread<unsigned>(surface, x + 4, 0, cudaBoundaryModeClamp);
  unsigned left = surf2Dread<unsigned>(surface, x - 4, 0, cudaBoundaryModeZero);
  surf2Dwrite(10 * right + 100 * left, surface, x, 1, cudaBoundaryModeZero);
}

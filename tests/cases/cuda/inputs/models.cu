// Kernels of the kinds that language models use. `tests/tests/cuda.rs` compares them with the host.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class Combine> __device__ float over_warp(float value, Combine combine) {
  for (int step = 16; step > 0; step /= 2) value = combine(value, __shfl_xor_sync(~0u, value, step));
  return value;
}

__device__ float add(float x, float y) { return x + y; }

// Only the first warp combines the warps' parts.
template <class Combine> __device__ float over_block(float value, float identity, Combine combine) {
  __shared__ float parts[32], whole;
  value = over_warp(value, combine);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x < 32) {
    value = over_warp(threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : identity, combine);
    if (threadIdx.x == 0) whole = value;
  }
  __syncthreads();
  return whole;
}

// A block for each row.
extern "C" __global__ void softmax(float *out, const float *in, int columns) {
  out += blockIdx.x * columns, in += blockIdx.x * columns;
  float most = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) most = fmaxf(most, in[i]);
  most = over_block(most, -INFINITY, [](float x, float y) { return fmaxf(x, y); });
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += out[i] = expf(in[i] - most);
  sum = over_block(sum, 0, add);
  for (int i = threadIdx.x; i < columns; i += blockDim.x) out[i] /= sum;
}

// A warp for each row, and the warps past the last row leave.
extern "C" __global__ void layer_norm(float *out, const __nv_bfloat16 *in, const __half *gains, int rows, int columns) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  out += row * columns, in += row * columns;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < columns; i += 32) sum += (float)__ldcs(in + i);
  float mean = over_warp(sum, add) / columns;
  for (int i = threadIdx.x; i < columns; i += 32) squares += ((float)in[i] - mean) * ((float)in[i] - mean);
  float scale = rsqrtf(over_warp(squares, add) / columns + 1e-5f);
  for (int i = threadIdx.x; i < columns; i += 32) out[i] = ((float)in[i] - mean) * scale * (float)gains[i];
}

// 32 numbers with one scale. A weight has four bits and an offset of 8; byte i holds weights i and i + 16.
struct Weights { __half scale; unsigned short nibbles[8]; };
struct Activations { float scale; int bytes[8]; };

// A matrix times a vector, with a warp for each row.
extern "C" __global__ void quantised_product(float *out, const Weights *matrix, const Activations *vector, int groups) {
  int row = blockIdx.x * blockDim.y + threadIdx.y, part = threadIdx.x % 4;
  float sum = 0;
  for (int group = threadIdx.x / 4; group < groups; group += 8) {
    const Weights &weights = matrix[row * groups + group];
    unsigned packed = weights.nibbles[2 * part] | weights.nibbles[2 * part + 1] << 16;
    int dot = __dp4a((int)__vsubss4(packed & 0x0f0f0f0f, 0x08080808), vector[group].bytes[part], 0);
    dot = __dp4a((int)__vsubss4(packed >> 4 & 0x0f0f0f0f, 0x08080808), vector[group].bytes[part + 4], dot);
    sum += dot * __half2float(weights.scale) * vector[group].scale;
  }
  sum = over_warp(sum, add);
  if (threadIdx.x == 0) out[row] = sum;
}

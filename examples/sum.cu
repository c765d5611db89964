// Sums an array: each block reduces in shared memory, and adds its part to the total. It needs no CUDA toolkit.
//   clang-22 -x cuda --cuda-device-only -nocudainc -nocudalib -O2 -S -emit-llvm sum.cu -o sum.ll
//   spv-compile sum.ll --target vulkan -o sum.spv
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

constexpr unsigned BLOCK = 64;

extern "C" __global__ void sum(int *total, const int *numbers, unsigned count) {
  __shared__ int partial[BLOCK];
  unsigned thread = threadIdx.x, id = blockIdx.x * BLOCK + thread;
  partial[thread] = id < count ? numbers[id] : 0;
  for (unsigned half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread < half) partial[thread] += partial[thread + half];
  }
  if (thread == 0) __nvvm_atom_add_gen_i(total, partial[0]);
}

// libcu++'s atomics, and those on halves, are inline PTX.
// BUILD: clang-22 -O2
// RUN: test global=32 local=32
// ARG: buffer 0 0 100 0
// EXPECT: 496 0xffffffff 69 32
// ARG: buffer f32 0
// EXPECT: f32 16
// ARG: buffer f16 0*4
// EXPECT: f16 32 64 0 8
// ARG: buffer u16 0*4
// EXPECT: u16 0x4200 0x4280 0x4100 0
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void test(unsigned *words, float *sum, __half *halves, __nv_bfloat16 *brains) {
  using Word = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;
  __shared__ unsigned count;
  unsigned t = threadIdx.x;
  cuda::atomic_ref<unsigned, cuda::thread_scope_block> counter(count);
  counter.store(0, cuda::memory_order_release);
  __syncthreads();
  Word(words[0]).fetch_add(t);
  Word(words[1]).fetch_or(1u << t, cuda::memory_order_acq_rel);
  Word(words[2]).fetch_min(100 - t, cuda::memory_order_relaxed);
  for (unsigned seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 1);) {}
  cuda::atomic_ref<float>(*sum).fetch_add(0.5f);
  atomicAdd((__half2 *)halves, __floats2half2_rn(1, 2));
  atomicAdd(halves + 3, __float2half(0.25f));
  atomicAdd((__nv_bfloat162 *)brains, __floats2bfloat162_rn(1, 2));
  atomicAdd(brains + 2, __float2bfloat16(0.25f));
  __syncthreads();
  words[3] = counter.load(cuda::memory_order_acquire);
}

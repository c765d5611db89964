// Every thread takes one lock, three times over.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 6240*64
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  __shared__ unsigned lock, total;
  if (t == 0) lock = total = 0;
  __syncthreads();
  for (unsigned turn = 0; turn < in[2]; turn++) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence_block();
    total += in[t];
    __threadfence_block();
    atomicExch(&lock, 0);
  }
  __syncthreads();
  out[t] = total;
}

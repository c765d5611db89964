// The last block to finish reads what the others wrote.
// TARGETS: webgpu
// FLAGS: --workgroup-size 1
// REFUSED: WebGPU has no fences
// REFUSED: in a later launch
extern "C" __global__ void test(unsigned *parts, unsigned *finished) {
  parts[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(finished, 1) == gridDim.x - 1) parts[0] += parts[1];
}

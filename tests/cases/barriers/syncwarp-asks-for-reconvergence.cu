// TARGETS: vulkan
// FLAGS: --feature subgroups-of-32
// FLAGS: --profile desktop
// ASM: MaximallyReconvergesKHR
// REFLECTION: "subgroup_size": 32
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  if (in[t] > 3) out[t] = 1;
  __syncwarp();
  out[t + 32] = out[t ^ 1];
}

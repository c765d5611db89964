// With subgroups of 32, a butterfly is one instruction, and only the kernel that has one requires that size.
// TARGETS: vulkan
// BUILD: clang-22 -O2
// FLAGS: --feature subgroups-of-32
// ASM-COUNT: 5 OpGroupNonUniformShuffleXor
// ASM-COUNT: 1 OpGroupNonUniformIAdd
// ASM: MaximallyReconvergesKHR
// ASM: BuiltIn SubgroupId
// ASM: BuiltIn NumSubgroups
// REFLECTION: "name": "sum"
// REFLECTION: "subgroup_size": 32
// REFLECTION: "subgroupSizeControl"
// REFLECTION-COUNT: 1 "subgroup_size"
extern "C" __global__ void sum(float *x, int *n) {
  float value = x[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  x[threadIdx.x] = value;
  n[threadIdx.x] = __reduce_add_sync(~0u, n[threadIdx.x]);
}

extern "C" __global__ void clear(float *x) { x[threadIdx.x] = 0; }

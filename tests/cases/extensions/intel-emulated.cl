// BUILD: clang-22 -O2 -cl-std=CL2.0
// RUN: test global=4 local=4
// ARG: buffer 0*4
// EXPECT: 0x40800000 0x40400000 0x40000000 0x3f800000
// ASM-NOT: INTEL
#define OVERLOAD __attribute__((overloadable))
void OVERLOAD intel_work_group_barrier_arrive(cl_mem_fence_flags);
void OVERLOAD intel_work_group_barrier_wait(cl_mem_fence_flags);
ushort OVERLOAD intel_convert_bfloat16_as_ushort(float);
float OVERLOAD intel_convert_as_bfloat16_float(ushort);

kernel void test(global float *out) {
  local ushort rounded[4];
  size_t id = get_local_id(0);
  rounded[id] = intel_convert_bfloat16_as_ushort(id + 1.001f);
  intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
  intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE);
  out[id] = intel_convert_as_bfloat16_float(rounded[3 - id]);
}

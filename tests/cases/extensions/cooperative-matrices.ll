; TARGETS: opencl
; ASM: OpCooperativeMatrixLoadKHR
; ASM: OpCooperativeMatrixMulAddKHR
; ASM: OpCooperativeMatrixLengthKHR
; ASM: OpAccessChain
; ASM: OpCooperativeMatrixStoreKHR
target triple = "spir64-unknown-unknown"

declare spir_func target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 0) @__spirv_CooperativeMatrixLoadKHR_Rleft(ptr addrspace(1), i32, i64)
declare spir_func target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 1) @__spirv_CooperativeMatrixLoadKHR_Rright(ptr addrspace(1), i32, i64)
declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_CompositeConstruct(float)
declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_CooperativeMatrixMulAddKHR(target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 0), target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 1), target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func ptr @__spirv_AccessChain(ptr, i32)
declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2), i32, i64)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %sums = alloca target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)
  %left = call spir_func target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 0) @__spirv_CooperativeMatrixLoadKHR_Rleft(ptr addrspace(1) %in, i32 0, i64 8)
  %right = call spir_func target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 1) @__spirv_CooperativeMatrixLoadKHR_Rright(ptr addrspace(1) %in, i32 1, i64 8)
  %zeros = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_CompositeConstruct(float 0.0)
  %product = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_CooperativeMatrixMulAddKHR(target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 0) %left, target("spirv.CooperativeMatrixKHR", bfloat, 3, 8, 8, 1) %right, target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %zeros)
  store target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %product, ptr %sums
  %length = call spir_func i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %product)
  %last = sub i32 %length, 1
  %element = call spir_func ptr @__spirv_AccessChain(ptr %sums, i32 %last)
  store float 1.0, ptr %element
  %changed = load target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2), ptr %sums
  call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %out, target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %changed, i32 0, i64 8)
  ret void
}

; RUN: test global=1,3 offset=0,5
; ARG: buffer 0*5
; EXPECT: 36 42 0xfffffffe 1 255
; ARG: buffer -1 f32 1e9
; ASM: SpecId 7
target triple = "spir64-unknown-unknown"

@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %sum = alloca { i32, i32 }
  %y = load i64, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) addrspacecast (ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId to ptr addrspace(4)), i64 8)
  %negative = load i32, ptr addrspace(1) %in
  %axis = sub i32 0, %negative
  %lane = getelementptr i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, i32 %axis
  %same = load i64, ptr addrspace(1) %lane
  %twice = add i64 %y, %same
  %row = trunc i64 %twice to i32
  call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %out, i32 1, i32 0, i32 %row)
  %answer = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 7, i32 42)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %answer, ptr addrspace(1) %second
  %most = load i32, ptr addrspace(1) %in
  call spir_func void @_Z17__spirv_IAddCarryjj(ptr sret({ i32, i32 }) %sum, i32 %most, i32 %most)
  %third = getelementptr i32, ptr addrspace(1) %out, i64 2
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 4 %third, ptr align 4 %sum, i64 8, i1 false)
  %at = getelementptr float, ptr addrspace(1) %in, i64 1
  %large = load float, ptr addrspace(1) %at
  %root = call spir_func float @_Z16__spirv_ocl_sqrtf(float %large)
  %byte = call spir_func i8 @_Z30__spirv_ConvertFToU_Ruchar_satf(float %root)
  %last = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i8 %byte, ptr addrspace(1) %last
  ret void
}

declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func void @_Z17__spirv_IAddCarryjj(ptr sret({ i32, i32 }), i32, i32)
declare spir_func float @_Z16__spirv_ocl_sqrtf(float)
declare spir_func i8 @_Z30__spirv_ConvertFToU_Ruchar_satf(float)

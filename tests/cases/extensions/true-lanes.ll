; SYCL's `select` looks at the top bit of each lane.
; ARG: buffer 0 0
; EXPECT: 0x00ff00ff 1
; ARG: buffer 0x7fc00000 0 0xffc00000 1
target triple = "spir64-unknown-unknown"

declare spir_func <4 x i8> @_Z13__spirv_IsNanDv4_f(<4 x float>)
declare spir_func i32 @_Z13__spirv_IsNanf(float)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %floats = load <4 x float>, ptr addrspace(1) %in
  %lanes = call spir_func <4 x i8> @_Z13__spirv_IsNanDv4_f(<4 x float> %floats)
  store <4 x i8> %lanes, ptr addrspace(1) %out
  %first = load float, ptr addrspace(1) %in
  %alone = call spir_func i32 @_Z13__spirv_IsNanf(float %first)
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %alone, ptr addrspace(1) %next
  ret void
}

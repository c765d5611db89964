; TARGETS: opencl
; REFUSED: needs SPIR-V 1.3...the limit is 1.2
target triple = "spirv64v1.2-unknown-unknown"

declare spir_func i32 @_Z17sub_group_shuffleij(i32, i32)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = call spir_func i32 @_Z17sub_group_shuffleij(i32 1, i32 0)
  store i32 %x, ptr addrspace(1) %out
  ret void
}

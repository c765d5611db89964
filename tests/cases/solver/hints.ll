; Metadata and mangled names settle what the code leaves open, and a pointer with no evidence borrows from its peer.
; TARGETS: opencl
; INFER: @test(<4 x float> addrspace(1)* %named, i32 addrspace(1)* %used, half addrspace(1)* %mangled, i32 addrspace(1)* %end)
; INFER: 0 fallbacks
; VALID:
target triple = "spirv64-unknown-unknown"
declare spir_func float @_Z10vload_halfmPU3AS1KDh(i64, ptr addrspace(1))

define spir_kernel void @test(ptr addrspace(1) %named, ptr addrspace(1) %used, ptr addrspace(1) %mangled, ptr addrspace(1) %end) !kernel_arg_base_type !0 {
  %half = call spir_func float @_Z10vload_halfmPU3AS1KDh(i64 0, ptr addrspace(1) %mangled)
  %below = icmp ult ptr addrspace(1) %used, %end
  %flag = zext i1 %below to i32
  store i32 %flag, ptr addrspace(1) %used
  ret void
}

!0 = !{!"float4*", !"char*", !"void*", !"void*"}

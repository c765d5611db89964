; TARGETS: opencl
; REFUSED: OpJointMatrixLoadINTEL is not known
target triple = "spir64-unknown-unknown"

declare spir_func void @__spirv_JointMatrixLoadINTEL()

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call spir_func void @__spirv_JointMatrixLoadINTEL()
  ret void
}

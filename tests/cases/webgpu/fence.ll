; TARGETS: webgpu
; WARNING: WebGPU does not order memory between workgroups
; EXPECT: 7
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 7, ptr addrspace(1) %out
  fence release
  ret void
}

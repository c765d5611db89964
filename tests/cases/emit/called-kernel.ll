; A kernel that is also called is still an entry point.
; EXPECT: 5
; TARGETS: opencl
; READBACK: define spir_kernel void @test(
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @caller(ptr addrspace(1) %out) {
  call spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %out)
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 5, ptr addrspace(1) %out
  ret void
}

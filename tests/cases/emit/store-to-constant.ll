; TARGETS: opencl
; REFUSED: read-only
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(2) %table) {
  store i32 1, ptr addrspace(2) %table
  ret void
}

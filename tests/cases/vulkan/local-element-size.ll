; A `local` argument that is accessed both as numbers and as vectors of them is counted in vectors.
; TARGETS: vulkan
; REFLECTION: "element_size": 16
; RUN: test
; ARG: buffer 0
; EXPECT: 7
; ARG: local 32
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(3) %scratch) {
  store <4 x i32> <i32 7, i32 8, i32 9, i32 10>, ptr addrspace(3) %scratch, align 4
  %index = load i32, ptr addrspace(1) %out
  %chosen = getelementptr i32, ptr addrspace(3) %scratch, i32 %index
  %value = load i32, ptr addrspace(3) %chosen
  store i32 %value, ptr addrspace(1) %out
  ret void
}

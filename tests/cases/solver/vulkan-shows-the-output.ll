; A report for Vulkan shows the words that a buffer became, and neither the bytes of its accesses nor a cast.
; TARGETS: vulkan
; INFER: @test(i32 addrspace(1)* %out, i32 addrspace(1)* %in, ptr addrspace(1) %unused)
; INFER: %byte i32 addrspace(1)*
; INFER: 0 casts, 0 fallbacks
; INFER-NOT: i8
; INFER-NOT: i16
; WHY: test byte that is what its object's storage type has there
; WHY: test unused the output for Vulkan has no such pointer
; VALID:
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %unused) {
  %word = load i32, ptr addrspace(1) %in
  %byte = getelementptr i8, ptr addrspace(1) %in, i32 %word
  store i8 9, ptr addrspace(1) %byte
  store i32 %word, ptr addrspace(1) %out
  ret void
}

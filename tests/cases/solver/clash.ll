; A clash keeps the best type and casts at the odd use. With no evidence there is a fallback, but not on Vulkan.
; INFER[opencl]: %unused i8 addrspace(1)*
; INFER[opencl]: cast: %x from float to i32
; INFER[opencl]: %bits = load i32, ptr addrspace(1) %x
; INFER[opencl]: 3 pointers, 1 cast, 1 fallback
; WHY: test x uses that agree with float:
; WHY: test x uses that clash:
; LOWERED[vulkan]: storage object @out [0 x i32]
; LOWERED-NOT[vulkan]: i8
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %x, ptr addrspace(1) %unused) {
  %value = load float, ptr addrspace(1) %x
  %twice = fadd float %value, %value
  store float %twice, ptr addrspace(1) %x
  %bits = load i32, ptr addrspace(1) %x
  %flipped = xor i32 %bits, 1
  store i32 %flipped, ptr addrspace(1) %out
  ret void
}

; The product reaches the sum through a negation and memory, and still must round first. A kernel that only moves
; floats still keeps their special values.
; RUN: test
; ARG: buffer f32 0x3f800800 0x3f801000
; EXPECT: 0
; ASM[opencl]: ContractionOff
; ASM[vulkan]: SignedZeroInfNanPreserve 64
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %values) {
  %slot = alloca float
  %x = load float, ptr addrspace(1) %values
  %next = getelementptr float, ptr addrspace(1) %values, i32 1
  %rounded = load float, ptr addrspace(1) %next
  %square = fmul float %x, %x
  %negated = fneg float %square
  store float %negated, ptr %slot
  %loaded = load float, ptr %slot
  %error = fadd float %loaded, %rounded
  %wide = fpext float %error to double
  %narrow = fptrunc double %wide to float
  store float %narrow, ptr addrspace(1) %values
  ret void
}

; With the flag, each of these is the device's one instruction. None may be reassociated, even so.
; TARGETS: vulkan
; FLAGS: --device-floats
; RUN: test
; ARG: buffer f32 8 2
; EXPECT: ulp=8 -2
; ASM: OpDecorate ... NoContraction
; ASM: OpFDiv
; ASM: Sqrt
; ASM: OpFNegate
; ASM-NOT: OpFunctionCall
; ASM-NOT: OpSelect
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %values) {
  %x = load float, ptr addrspace(1) %values
  %next = getelementptr float, ptr addrspace(1) %values, i32 1
  %y = load float, ptr addrspace(1) %next
  %quotient = fdiv contract float %x, %y
  %root = call float @llvm.sqrt(float %quotient)
  %negated = fneg float %root
  store float %negated, ptr addrspace(1) %values
  ret void
}

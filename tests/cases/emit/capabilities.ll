; Only what is used is declared, and separate rounding is asked for.
; TARGETS: opencl1.2 opencl2.2 vulkan1.1 vulkan1.4
; ASM-COUNT[opencl]: 2 OpCapability
; ASM[opencl]: ContractionOff
; ASM-COUNT[vulkan]: 2 NoContraction
; ASM: OpStore ... Volatile
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load float, ptr addrspace(1) %in
  %product = fmul float %x, %x
  %sum = fadd float %product, 1.0
  store volatile float %sum, ptr addrspace(1) %out
  ret void
}

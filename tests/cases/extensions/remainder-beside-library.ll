; A shader's remainder is the device's own, and stays so when a library is linked for the division.
; TARGETS: vulkan
; ASM: MaximallyReconvergesKHR
; ASM: OpFRem
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@x = internal addrspace(10) global float 5.0

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" "enable-maximal-reconvergence"="true" {
  %x = load volatile float, ptr addrspace(10) @x
  %left = frem fast float %x, 3.0
  %quotient = fdiv float %left, %x
  store volatile float %quotient, ptr addrspace(10) @x
  ret void
}

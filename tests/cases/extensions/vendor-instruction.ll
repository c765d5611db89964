; TARGETS: opencl
; FLAGS: --with SPV_INTEL_tensor_float32_conversion
; ASM: OpExtension "SPV_INTEL_tensor_float32_conversion"
; ASM: OpRoundFToTF32INTEL
target triple = "spir64-unknown-unknown"

declare spir_func float @_Z25__spirv_RoundFToTF32INTELf(float)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load float, ptr addrspace(1) %in
  %y = call spir_func float @_Z25__spirv_RoundFToTF32INTELf(float %x)
  store float %y, ptr addrspace(1) %out
  ret void
}

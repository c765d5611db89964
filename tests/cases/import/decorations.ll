; Metadata may decorate an instruction or a variable.
; TARGETS: opencl
; ASM: OpDecorate ... Volatile
; ASM: OpDecorate ... FPRoundingMode RTZ
target triple = "spir64"

@flag = addrspace(1) global i32 0, !spirv.Decorations !0

define spir_kernel void @test(ptr addrspace(1) %out, i32 %number) {
  %rounded = sitofp i32 %number to float, !spirv.Decorations !2
  store float %rounded, ptr addrspace(1) %out
  ret void
}

!0 = !{!1}
!1 = !{i32 21}
!2 = !{!3}
!3 = !{i32 39, i32 1}

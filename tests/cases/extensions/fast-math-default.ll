; TARGETS: opencl
; ASM: FPFastMathDefault
; ASM-NOT: ContractionOff
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load float, ptr addrspace(1) %in
  %square = fmul fast float %x, %x
  %sum = fadd float %square, %x
  store float %sum, ptr addrspace(1) %out
  ret void
}

!spirv.ExecutionMode = !{!0, !1}
!0 = !{ptr @test, i32 6028, float poison, i32 65539}
!1 = !{ptr @test, i32 31}

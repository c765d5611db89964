; ARG: buffer f32 0
; EXPECT: ulp=8 3.5
; ARG: buffer 1
target triple = "spir64-unknown-unknown"

declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.exp2.f32(float)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %word = load i32, ptr addrspace(1) %in
  %x = uitofp i32 %word to float
  %power = call float @llvm.fpbuiltin.exp2.f32(float %x) "fpbuiltin-max-error"="4.0"
  %quotient = call float @llvm.fpbuiltin.fdiv.f32(float 7.0, float %power) "fpbuiltin-max-error"="2.5"
  store float %quotient, ptr addrspace(1) %out
  ret void
}

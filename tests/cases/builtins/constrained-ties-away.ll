; REFUSED: cannot round ties away from zero
target triple = "spirv64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, float %x) strictfp {
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %x, float 1.0, metadata !"round.tonearestaway", metadata !"fpexcept.ignore")
  store float %sum, ptr addrspace(1) %out
  ret void
}

; An operation of the strict environment rounds in the direction that it names.
; PoCL has no halves.
; TARGETS: vulkan intel
; ARG: buffer u32 0*10
; EXPECT: 0x3f800001 0x3f7fffff 0x3eaaaaaa 0x3eaaaaab 0x3fddb3d8 0x40000000 0x3f800000 0x3c01 0x55555556 0x3fd55555
; ARG: buffer f32 1 3 1e-20
target triple = "spirv64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) strictfp {
  %all = load [3 x float], ptr addrspace(1) %in
  %one = extractvalue [3 x float] %all, 0
  %three = extractvalue [3 x float] %all, 1
  %tiny = extractvalue [3 x float] %all, 2
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %one, float %tiny, metadata !"round.upward", metadata !"fpexcept.ignore")
  %difference = call float @llvm.experimental.constrained.fsub.f32(float %one, float %tiny, metadata !"round.towardzero", metadata !"fpexcept.ignore")
  %low = call float @llvm.experimental.constrained.fdiv.f32(float %one, float %three, metadata !"round.downward", metadata !"fpexcept.ignore")
  %nearest = call float @llvm.experimental.constrained.fdiv.f32(float %one, float %three, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %root = call float @llvm.experimental.constrained.sqrt.f32(float %three, metadata !"round.upward", metadata !"fpexcept.ignore")
  %ceiling = call float @llvm.experimental.constrained.rint.f32(float %sum, metadata !"round.upward", metadata !"fpexcept.ignore")
  %floor = call float @llvm.experimental.constrained.nearbyint.f32(float %root, metadata !"round.downward", metadata !"fpexcept.ignore")
  %half = call half @llvm.experimental.constrained.fma.f16(half 0xH0400, half 0xH0400, half 1.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  %third = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  %r0 = insertvalue [7 x float] poison, float %sum, 0
  %r1 = insertvalue [7 x float] %r0, float %difference, 1
  %r2 = insertvalue [7 x float] %r1, float %low, 2
  %r3 = insertvalue [7 x float] %r2, float %nearest, 3
  %r4 = insertvalue [7 x float] %r3, float %root, 4
  %r5 = insertvalue [7 x float] %r4, float %ceiling, 5
  %r6 = insertvalue [7 x float] %r5, float %floor, 6
  store [7 x float] %r6, ptr addrspace(1) %out
  %bits = bitcast half %half to i16
  %word = zext i16 %bits to i32
  %seventh = getelementptr i32, ptr addrspace(1) %out, i32 7
  store i32 %word, ptr addrspace(1) %seventh
  %eighth = getelementptr i32, ptr addrspace(1) %out, i32 8
  store double %third, ptr addrspace(1) %eighth
  ret void
}

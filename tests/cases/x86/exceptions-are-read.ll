; FLAGS: --entry test
; REFUSED: the module reads floating-point exceptions, and a device raises none
target triple = "x86_64-linux-gnu"

define void @test(ptr %out, ptr %in) strictfp {
  %x = load float, ptr %in
  %y = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.x86.sse.stmxcsr(ptr %out) strictfp
  ret void
}

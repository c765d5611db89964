; Classes, saturating conversions, signed zeros and the parts of a float.
; EXPECT: 1 0x80000000 0 0x80000000 0x3f400000 5 0x80000000
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 23
  %a = load i32, ptr addrspace(1) %a.at
  %x = uitofp i32 %a to float
  %sign = shl i32 %a, 28
  %minus = bitcast i32 %sign to float
  %tiny = bitcast i32 %a to float
  %subnormal = call i1 @llvm.is.fpclass(float %tiny, i32 128)
  %huge = fmul float %x, -1.0e10
  %parts = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %r0 = zext i1 %subnormal to i32
  %r1 = call i32 @llvm.fptosi.sat.i32.f32(float %huge)
  %r2 = call i32 @llvm.fptoui.sat.i32.f32(float %huge)
  %r3 = call float @llvm.minimum(float 0.0, float %minus)
  %r4 = extractvalue { float, i32 } %parts, 0
  %r5 = extractvalue { float, i32 } %parts, 1
  %r6 = frem float %huge, 7.0
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %r2, ptr addrspace(1) %out.2, align 4
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store float %r3, ptr addrspace(1) %out.3, align 4
  %out.4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store float %r4, ptr addrspace(1) %out.4, align 4
  %out.5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %r5, ptr addrspace(1) %out.5, align 4
  %out.6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store float %r6, ptr addrspace(1) %out.6, align 4
  ret void
}

; Each constrained operation, at x = 0.75 and y = 2.5.
; EXPECT: f32 ulp=16 0.722734248 0.848062079 0.643501109 0.731688869 1.29468328 2.11700002 -0.287682072 -0.124938737
; EXPECT: f32 ulp=16 -0.415037499 0.68163876 0.822316732 0.866025404 0.93159646 0.635148952 1.68179283 3 2 2 2 3 2 2
; EXPECT: f32 ulp=16 0.291456794 0.48713929 2.5 2.5 0.75 4.375 4.375 1.5 15.625 2 2 3 3 3.25 -1.75 1.875 0.3 0.75 0.75 1
; EXPECT: f32 ulp=16 1 0.75 2 2
target triple = "spir64-unknown-unknown"

define internal void @put(ptr addrspace(1) %out, i32 %index, float %value) {
  %at = getelementptr float, ptr addrspace(1) %out, i32 %index
  store float %value, ptr addrspace(1) %at
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) strictfp {
  %one = load i32, ptr addrspace(1) %in
  %x.bits = mul i32 %one, u0x3f400000
  %x = bitcast i32 %x.bits to float
  %y.bits = mul i32 %one, u0x40200000
  %y = bitcast i32 %y.bits to float
  %r0 = call float @llvm.experimental.constrained.acos(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 0, float %r0)
  %r1 = call float @llvm.experimental.constrained.asin(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 1, float %r1)
  %r2 = call float @llvm.experimental.constrained.atan(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 2, float %r2)
  %r3 = call float @llvm.experimental.constrained.cos(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 3, float %r3)
  %r4 = call float @llvm.experimental.constrained.cosh(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 4, float %r4)
  %r5 = call float @llvm.experimental.constrained.exp(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 5, float %r5)
  %r6 = call float @llvm.experimental.constrained.log(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 6, float %r6)
  %r7 = call float @llvm.experimental.constrained.log10(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 7, float %r7)
  %r8 = call float @llvm.experimental.constrained.log2(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 8, float %r8)
  %r9 = call float @llvm.experimental.constrained.sin(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 9, float %r9)
  %r10 = call float @llvm.experimental.constrained.sinh(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 10, float %r10)
  %r11 = call float @llvm.experimental.constrained.sqrt(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 11, float %r11)
  %r12 = call float @llvm.experimental.constrained.tan(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 12, float %r12)
  %r13 = call float @llvm.experimental.constrained.tanh(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 13, float %r13)
  %r14 = call float @llvm.experimental.constrained.exp2(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 14, float %r14)
  %r15 = call float @llvm.experimental.constrained.ceil(float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 15, float %r15)
  %r16 = call float @llvm.experimental.constrained.floor(float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 16, float %r16)
  %r17 = call float @llvm.experimental.constrained.nearbyint(float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 17, float %r17)
  %r18 = call float @llvm.experimental.constrained.rint(float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 18, float %r18)
  %r19 = call float @llvm.experimental.constrained.round(float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 19, float %r19)
  %r20 = call float @llvm.experimental.constrained.roundeven(float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 20, float %r20)
  %r21 = call float @llvm.experimental.constrained.trunc(float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 21, float %r21)
  %r22 = call float @llvm.experimental.constrained.atan2(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 22, float %r22)
  %r23 = call float @llvm.experimental.constrained.pow(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 23, float %r23)
  %r24 = call float @llvm.experimental.constrained.maximum(float %x, float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 24, float %r24)
  %r25 = call float @llvm.experimental.constrained.maxnum(float %x, float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 25, float %r25)
  %r26 = call float @llvm.experimental.constrained.minnum(float %x, float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 26, float %r26)
  %r27 = call float @llvm.experimental.constrained.fma(float %x, float %y, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 27, float %r27)
  %r28 = call float @llvm.experimental.constrained.fmuladd(float %x, float %y, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 28, float %r28)
  %r29 = call float @llvm.experimental.constrained.ldexp(float %x, i32 %one, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 29, float %r29)
  %r30 = call float @llvm.experimental.constrained.powi(float %y, i32 3, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 30, float %r30)
  %r31.0 = call i32 @llvm.experimental.constrained.lrint(float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  %r31 = sitofp i32 %r31.0 to float
  call void @put(ptr addrspace(1) %out, i32 31, float %r31)
  %r32.0 = call i32 @llvm.experimental.constrained.llrint(float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  %r32 = sitofp i32 %r32.0 to float
  call void @put(ptr addrspace(1) %out, i32 32, float %r32)
  %r33.0 = call i32 @llvm.experimental.constrained.lround(float %y, metadata !"fpexcept.ignore")
  %r33 = sitofp i32 %r33.0 to float
  call void @put(ptr addrspace(1) %out, i32 33, float %r33)
  %r34.0 = call i32 @llvm.experimental.constrained.llround(float %y, metadata !"fpexcept.ignore")
  %r34 = sitofp i32 %r34.0 to float
  call void @put(ptr addrspace(1) %out, i32 34, float %r34)
  %r35 = call float @llvm.experimental.constrained.fadd(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 35, float %r35)
  %r36 = call float @llvm.experimental.constrained.fsub(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 36, float %r36)
  %r37 = call float @llvm.experimental.constrained.fmul(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 37, float %r37)
  %r38 = call float @llvm.experimental.constrained.fdiv(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 38, float %r38)
  %r39 = call float @llvm.experimental.constrained.frem(float %x, float %y, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 39, float %r39)
  %r40 = call float @llvm.experimental.constrained.minimum(float %x, float %y, metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 40, float %r40)
  %r41.0 = call i1 @llvm.experimental.constrained.fcmp(float %x, float %y, metadata !"olt", metadata !"fpexcept.ignore")
  %r41 = select i1 %r41.0, float 1.0, float 0.0
  call void @put(ptr addrspace(1) %out, i32 41, float %r41)
  %r42.0 = call i1 @llvm.experimental.constrained.fcmps(float %x, float %y, metadata !"olt", metadata !"fpexcept.ignore")
  %r42 = select i1 %r42.0, float 1.0, float 0.0
  call void @put(ptr addrspace(1) %out, i32 42, float %r42)
  %r43.0 = call double @llvm.experimental.constrained.fpext(float %x, metadata !"fpexcept.ignore")
  %r43 = call float @llvm.experimental.constrained.fptrunc(double %r43.0, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 43, float %r43)
  %r44.0 = call i32 @llvm.experimental.constrained.fptosi(float %y, metadata !"fpexcept.ignore")
  %r44 = call float @llvm.experimental.constrained.sitofp(i32 %r44.0, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 44, float %r44)
  %r45.0 = call i32 @llvm.experimental.constrained.fptoui(float %y, metadata !"fpexcept.ignore")
  %r45 = call float @llvm.experimental.constrained.uitofp(i32 %r45.0, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  call void @put(ptr addrspace(1) %out, i32 45, float %r45)
  ret void
}

; Each function of floats, at x = 0.75 and y = 2.5.
; EXPECT: f32 ulp=16 0.722734248 0.848062079 0.643501109 0.731688869 1.29468328 2.11700002 -0.287682072 -0.124938737
; EXPECT: f32 ulp=16 -0.415037499 0.68163876 0.822316732 0.866025404 0.93159646 0.635148952 1.68179283 3 2 2 2 3 2 2
; EXPECT: f32 ulp=16 0.291456794 0.48713929 2.5 2.5 0.75 4.375 4.375 1.5 15.625 2 2 3 3 5.62341325 0.75 0.75 -0.75 0.75
; EXPECT: f32 ulp=16 0.75 0.75 0.5 0.731688869 0.707106781 4.25 3.75 2.5 2.5 0.75 0.75 7.25
target triple = "spir64-unknown-unknown"

define internal void @put(ptr addrspace(1) %out, i32 %index, float %value) {
  %at = getelementptr float, ptr addrspace(1) %out, i32 %index
  store float %value, ptr addrspace(1) %at
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %x.bits = mul i32 %one, u0x3f400000
  %x = bitcast i32 %x.bits to float
  %y.bits = mul i32 %one, u0x40200000
  %y = bitcast i32 %y.bits to float
  %half = insertelement <2 x float> poison, float %x, i32 0
  %pair = insertelement <2 x float> %half, float %y, i32 1
  %r0 = call float @llvm.acos(float %x)
  call void @put(ptr addrspace(1) %out, i32 0, float %r0)
  %r1 = call float @llvm.asin(float %x)
  call void @put(ptr addrspace(1) %out, i32 1, float %r1)
  %r2 = call float @llvm.atan(float %x)
  call void @put(ptr addrspace(1) %out, i32 2, float %r2)
  %r3 = call float @llvm.cos(float %x)
  call void @put(ptr addrspace(1) %out, i32 3, float %r3)
  %r4 = call float @llvm.cosh(float %x)
  call void @put(ptr addrspace(1) %out, i32 4, float %r4)
  %r5 = call float @llvm.exp(float %x)
  call void @put(ptr addrspace(1) %out, i32 5, float %r5)
  %r6 = call float @llvm.log(float %x)
  call void @put(ptr addrspace(1) %out, i32 6, float %r6)
  %r7 = call float @llvm.log10(float %x)
  call void @put(ptr addrspace(1) %out, i32 7, float %r7)
  %r8 = call float @llvm.log2(float %x)
  call void @put(ptr addrspace(1) %out, i32 8, float %r8)
  %r9 = call float @llvm.sin(float %x)
  call void @put(ptr addrspace(1) %out, i32 9, float %r9)
  %r10 = call float @llvm.sinh(float %x)
  call void @put(ptr addrspace(1) %out, i32 10, float %r10)
  %r11 = call float @llvm.sqrt(float %x)
  call void @put(ptr addrspace(1) %out, i32 11, float %r11)
  %r12 = call float @llvm.tan(float %x)
  call void @put(ptr addrspace(1) %out, i32 12, float %r12)
  %r13 = call float @llvm.tanh(float %x)
  call void @put(ptr addrspace(1) %out, i32 13, float %r13)
  %r14 = call float @llvm.exp2(float %x)
  call void @put(ptr addrspace(1) %out, i32 14, float %r14)
  %r15 = call float @llvm.ceil(float %y)
  call void @put(ptr addrspace(1) %out, i32 15, float %r15)
  %r16 = call float @llvm.floor(float %y)
  call void @put(ptr addrspace(1) %out, i32 16, float %r16)
  %r17 = call float @llvm.nearbyint(float %y)
  call void @put(ptr addrspace(1) %out, i32 17, float %r17)
  %r18 = call float @llvm.rint(float %y)
  call void @put(ptr addrspace(1) %out, i32 18, float %r18)
  %r19 = call float @llvm.round(float %y)
  call void @put(ptr addrspace(1) %out, i32 19, float %r19)
  %r20 = call float @llvm.roundeven(float %y)
  call void @put(ptr addrspace(1) %out, i32 20, float %r20)
  %r21 = call float @llvm.trunc(float %y)
  call void @put(ptr addrspace(1) %out, i32 21, float %r21)
  %r22 = call float @llvm.atan2(float %x, float %y)
  call void @put(ptr addrspace(1) %out, i32 22, float %r22)
  %r23 = call float @llvm.pow(float %x, float %y)
  call void @put(ptr addrspace(1) %out, i32 23, float %r23)
  %r24 = call float @llvm.maximum(float %x, float %y)
  call void @put(ptr addrspace(1) %out, i32 24, float %r24)
  %r25 = call float @llvm.maxnum(float %x, float %y)
  call void @put(ptr addrspace(1) %out, i32 25, float %r25)
  %r26 = call float @llvm.minnum(float %x, float %y)
  call void @put(ptr addrspace(1) %out, i32 26, float %r26)
  %r27 = call float @llvm.fma(float %x, float %y, float %y)
  call void @put(ptr addrspace(1) %out, i32 27, float %r27)
  %r28 = call float @llvm.fmuladd(float %x, float %y, float %y)
  call void @put(ptr addrspace(1) %out, i32 28, float %r28)
  %r29 = call float @llvm.ldexp(float %x, i32 %one)
  call void @put(ptr addrspace(1) %out, i32 29, float %r29)
  %r30 = call float @llvm.powi(float %y, i32 3)
  call void @put(ptr addrspace(1) %out, i32 30, float %r30)
  %r31.0 = call i32 @llvm.lrint(float %y)
  %r31 = sitofp i32 %r31.0 to float
  call void @put(ptr addrspace(1) %out, i32 31, float %r31)
  %r32.0 = call i32 @llvm.llrint(float %y)
  %r32 = sitofp i32 %r32.0 to float
  call void @put(ptr addrspace(1) %out, i32 32, float %r32)
  %r33.0 = call i32 @llvm.lround(float %y)
  %r33 = sitofp i32 %r33.0 to float
  call void @put(ptr addrspace(1) %out, i32 33, float %r33)
  %r34.0 = call i32 @llvm.llround(float %y)
  %r34 = sitofp i32 %r34.0 to float
  call void @put(ptr addrspace(1) %out, i32 34, float %r34)
  %r35 = call float @llvm.exp10(float %x)
  call void @put(ptr addrspace(1) %out, i32 35, float %r35)
  %r36 = call float @llvm.canonicalize(float %x)
  call void @put(ptr addrspace(1) %out, i32 36, float %r36)
  %r37 = call float @llvm.arithmetic.fence(float %x)
  call void @put(ptr addrspace(1) %out, i32 37, float %r37)
  %r38 = call float @llvm.copysign(float %x, float -1.0)
  call void @put(ptr addrspace(1) %out, i32 38, float %r38)
  %r39.0 = call float @llvm.copysign(float %x, float -1.0)
  %r39 = call float @llvm.fabs(float %r39.0)
  call void @put(ptr addrspace(1) %out, i32 39, float %r39)
  %r40 = call float @llvm.maximumnum(float %x, float 0x7FF8000000000000)
  call void @put(ptr addrspace(1) %out, i32 40, float %r40)
  %r41 = call float @llvm.minimumnum(float %x, float %y)
  call void @put(ptr addrspace(1) %out, i32 41, float %r41)
  %r42.0 = call { float, float } @llvm.modf(float %y)
  %r42 = extractvalue { float, float } %r42.0, 0
  call void @put(ptr addrspace(1) %out, i32 42, float %r42)
  %r43.0 = call { float, float } @llvm.sincos(float %x)
  %r43 = extractvalue { float, float } %r43.0, 1
  call void @put(ptr addrspace(1) %out, i32 43, float %r43)
  %r44.0 = call { float, float } @llvm.sincospi(float %x)
  %r44 = extractvalue { float, float } %r44.0, 0
  call void @put(ptr addrspace(1) %out, i32 44, float %r44)
  %r45 = call float @llvm.vector.reduce.fadd(float 1.0, <2 x float> %pair)
  call void @put(ptr addrspace(1) %out, i32 45, float %r45)
  %r46 = call float @llvm.vector.reduce.fmul(float 2.0, <2 x float> %pair)
  call void @put(ptr addrspace(1) %out, i32 46, float %r46)
  %r47 = call float @llvm.vector.reduce.fmax(<2 x float> %pair)
  call void @put(ptr addrspace(1) %out, i32 47, float %r47)
  %r48 = call float @llvm.vector.reduce.fmaximum(<2 x float> %pair)
  call void @put(ptr addrspace(1) %out, i32 48, float %r48)
  %r49 = call float @llvm.vector.reduce.fmin(<2 x float> %pair)
  call void @put(ptr addrspace(1) %out, i32 49, float %r49)
  %r50 = call float @llvm.vector.reduce.fminimum(<2 x float> %pair)
  call void @put(ptr addrspace(1) %out, i32 50, float %r50)
  %r51.0 = call <2 x float> @llvm.vector.partial.reduce.fadd(<2 x float> %pair, <4 x float> splat (float 1.0))
  %r51 = call float @llvm.vector.reduce.fadd(float 0.0, <2 x float> %r51.0)
  call void @put(ptr addrspace(1) %out, i32 51, float %r51)
  ret void
}

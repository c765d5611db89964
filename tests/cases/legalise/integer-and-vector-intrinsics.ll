; At a = 12, b = -3 and v = 1, 2, 3, 4. The last words are those of two masked stores.
; EXPECT: i32 3 2 207 12 -3 -3 12 -1 9 -1 -1 0 0 1 1 -9 -16 -2147483648 36 -1 6 -1 10 24 4 1 4 1 4 0 7 4 2 4 3 7 2
; EXPECT: i32 3 3 3 3 3 3 3 6 3 1069547520
; EXPECT: 0 2 0 4 2 4
; FLAGS: --entry test
target triple = "x86_64-unknown-linux-gnu"

define internal void @put(ptr %out, i32 %index, i32 %value) {
  %at = getelementptr i32, ptr %out, i32 %index
  store i32 %value, ptr %at
  ret void
}

define void @test(ptr %out, ptr %in) {
  %one = load i32, ptr %in
  %a = mul i32 %one, 12
  %b = mul i32 %one, -3
  %v = load <4 x i32>, ptr %in, align 4
  %r0 = call i32 @llvm.abs(i32 %b, i1 false)
  call void @put(ptr %out, i32 0, i32 %r0)
  %r1 = call i32 @llvm.ctpop(i32 %a)
  call void @put(ptr %out, i32 1, i32 %r1)
  %r2 = call i32 @llvm.fshl(i32 %a, i32 %b, i32 4)
  call void @put(ptr %out, i32 2, i32 %r2)
  %r3 = call i32 @llvm.smax(i32 %a, i32 %b)
  call void @put(ptr %out, i32 3, i32 %r3)
  %r4 = call i32 @llvm.smin(i32 %a, i32 %b)
  call void @put(ptr %out, i32 4, i32 %r4)
  %r5 = call i32 @llvm.umax(i32 %a, i32 %b)
  call void @put(ptr %out, i32 5, i32 %r5)
  %r6 = call i32 @llvm.umin(i32 %a, i32 %b)
  call void @put(ptr %out, i32 6, i32 %r6)
  %r7 = call i32 @llvm.ucmp(i32 %a, i32 %b)
  call void @put(ptr %out, i32 7, i32 %r7)
  %r8 = call i32 @llvm.sadd.sat(i32 %a, i32 %b)
  call void @put(ptr %out, i32 8, i32 %r8)
  %r9 = call i32 @llvm.uadd.sat(i32 %a, i32 %b)
  call void @put(ptr %out, i32 9, i32 %r9)
  %r10 = call i32 @llvm.ushl.sat(i32 %a, i32 30)
  call void @put(ptr %out, i32 10, i32 %r10)
  %r11.0 = call { i32, i1 } @llvm.sadd.with.overflow(i32 %a, i32 %b)
  %r11.1 = extractvalue { i32, i1 } %r11.0, 1
  %r11 = zext i1 %r11.1 to i32
  call void @put(ptr %out, i32 11, i32 %r11)
  %r12.0 = call { i32, i1 } @llvm.ssub.with.overflow(i32 %a, i32 %b)
  %r12.1 = extractvalue { i32, i1 } %r12.0, 1
  %r12 = zext i1 %r12.1 to i32
  call void @put(ptr %out, i32 12, i32 %r12)
  %r13.0 = call { i32, i1 } @llvm.uadd.with.overflow(i32 %a, i32 %b)
  %r13.1 = extractvalue { i32, i1 } %r13.0, 1
  %r13 = zext i1 %r13.1 to i32
  call void @put(ptr %out, i32 13, i32 %r13)
  %r14.0 = call { i32, i1 } @llvm.usub.with.overflow(i32 %a, i32 %b)
  %r14.1 = extractvalue { i32, i1 } %r14.0, 1
  %r14 = zext i1 %r14.1 to i32
  call void @put(ptr %out, i32 14, i32 %r14)
  %r15 = call i32 @llvm.smul.fix(i32 %a, i32 %b, i32 2)
  call void @put(ptr %out, i32 15, i32 %r15)
  %r16 = call i32 @llvm.sdiv.fix(i32 %a, i32 %b, i32 2)
  call void @put(ptr %out, i32 16, i32 %r16)
  %r17 = call i32 @llvm.sdiv.fix.sat(i32 %a, i32 %b, i32 30)
  call void @put(ptr %out, i32 17, i32 %r17)
  %r18 = call i32 @llvm.umul.fix(i32 %a, i32 %a, i32 2)
  call void @put(ptr %out, i32 18, i32 %r18)
  %r19 = call i32 @llvm.umul.fix.sat(i32 %a, i32 %b, i32 2)
  call void @put(ptr %out, i32 19, i32 %r19)
  %r20 = call i32 @llvm.udiv.fix(i32 %a, i32 8, i32 2)
  call void @put(ptr %out, i32 20, i32 %r20)
  %r21 = call i32 @llvm.udiv.fix.sat(i32 %a, i32 1, i32 30)
  call void @put(ptr %out, i32 21, i32 %r21)
  %r22 = call i32 @llvm.vector.reduce.add(<4 x i32> %v)
  call void @put(ptr %out, i32 22, i32 %r22)
  %r23 = call i32 @llvm.vector.reduce.mul(<4 x i32> %v)
  call void @put(ptr %out, i32 23, i32 %r23)
  %r24 = call i32 @llvm.vector.reduce.smax(<4 x i32> %v)
  call void @put(ptr %out, i32 24, i32 %r24)
  %r25 = call i32 @llvm.vector.reduce.smin(<4 x i32> %v)
  call void @put(ptr %out, i32 25, i32 %r25)
  %r26 = call i32 @llvm.vector.reduce.umax(<4 x i32> %v)
  call void @put(ptr %out, i32 26, i32 %r26)
  %r27 = call i32 @llvm.vector.reduce.umin(<4 x i32> %v)
  call void @put(ptr %out, i32 27, i32 %r27)
  %r28 = call i32 @llvm.vector.reduce.xor(<4 x i32> %v)
  call void @put(ptr %out, i32 28, i32 %r28)
  %r29 = call i32 @llvm.vector.reduce.and(<4 x i32> %v)
  call void @put(ptr %out, i32 29, i32 %r29)
  %r30 = call i32 @llvm.vector.reduce.or(<4 x i32> %v)
  call void @put(ptr %out, i32 30, i32 %r30)
  %r31.0 = call <4 x i32> @llvm.vector.reverse(<4 x i32> %v)
  %r31 = extractelement <4 x i32> %r31.0, i32 0
  call void @put(ptr %out, i32 31, i32 %r31)
  %r32.0 = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %v, <4 x i32> %v, i32 1)
  %r32 = extractelement <4 x i32> %r32.0, i32 0
  call void @put(ptr %out, i32 32, i32 %r32)
  %r33.0 = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %v, <4 x i32> %v, i32 1)
  %r33 = extractelement <4 x i32> %r33.0, i32 0
  call void @put(ptr %out, i32 33, i32 %r33)
  %r34.0 = call <2 x i32> @llvm.vector.extract(<4 x i32> %v, i64 2)
  %r34 = extractelement <2 x i32> %r34.0, i32 0
  call void @put(ptr %out, i32 34, i32 %r34)
  %r35.0 = call <4 x i32> @llvm.vector.insert(<4 x i32> %v, <2 x i32> splat (i32 7), i64 2)
  %r35 = extractelement <4 x i32> %r35.0, i32 3
  call void @put(ptr %out, i32 35, i32 %r35)
  %r36.0 = call <4 x i32> @llvm.stepvector()
  %r36 = extractelement <4 x i32> %r36.0, i32 2
  call void @put(ptr %out, i32 36, i32 %r36)
  %r37.0 = call <8 x i32> @llvm.vector.interleave2(<4 x i32> zeroinitializer, <4 x i32> %v)
  %r37.1 = call { <4 x i32>, <4 x i32> } @llvm.vector.deinterleave2(<8 x i32> %r37.0)
  %r37.2 = extractvalue { <4 x i32>, <4 x i32> } %r37.1, 1
  %r37 = extractelement <4 x i32> %r37.2, i32 2
  call void @put(ptr %out, i32 37, i32 %r37)
  %r38.0 = call <12 x i32> @llvm.vector.interleave3(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> %v)
  %r38.1 = call { <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave3(<12 x i32> %r38.0)
  %r38.2 = extractvalue { <4 x i32>, <4 x i32>, <4 x i32> } %r38.1, 2
  %r38 = extractelement <4 x i32> %r38.2, i32 2
  call void @put(ptr %out, i32 38, i32 %r38)
  %r39.0 = call <16 x i32> @llvm.vector.interleave4(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> %v)
  %r39.1 = call { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave4(<16 x i32> %r39.0)
  %r39.2 = extractvalue { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } %r39.1, 3
  %r39 = extractelement <4 x i32> %r39.2, i32 2
  call void @put(ptr %out, i32 39, i32 %r39)
  %r40.0 = call <20 x i32> @llvm.vector.interleave5(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> %v)
  %r40.1 = call { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave5(<20 x i32> %r40.0)
  %r40.2 = extractvalue { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } %r40.1, 4
  %r40 = extractelement <4 x i32> %r40.2, i32 2
  call void @put(ptr %out, i32 40, i32 %r40)
  %r41.0 = call <24 x i32> @llvm.vector.interleave6(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> %v)
  %r41.1 = call { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave6(<24 x i32> %r41.0)
  %r41.2 = extractvalue { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } %r41.1, 5
  %r41 = extractelement <4 x i32> %r41.2, i32 2
  call void @put(ptr %out, i32 41, i32 %r41)
  %r42.0 = call <28 x i32> @llvm.vector.interleave7(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> %v)
  %r42.1 = call { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave7(<28 x i32> %r42.0)
  %r42.2 = extractvalue { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } %r42.1, 6
  %r42 = extractelement <4 x i32> %r42.2, i32 2
  call void @put(ptr %out, i32 42, i32 %r42)
  %r43.0 = call <32 x i32> @llvm.vector.interleave8(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> %v)
  %r43.1 = call { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave8(<32 x i32> %r43.0)
  %r43.2 = extractvalue { <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32> } %r43.1, 7
  %r43 = extractelement <4 x i32> %r43.2, i32 2
  call void @put(ptr %out, i32 43, i32 %r43)
  %r44.0 = call <4 x i32> @llvm.masked.load(ptr align 4 %in, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, <4 x i32> zeroinitializer)
  %r44 = call i32 @llvm.vector.reduce.add(<4 x i32> %r44.0)
  call void @put(ptr %out, i32 44, i32 %r44)
  %r45.0 = call <4 x i1> @llvm.get.active.lane.mask(i32 10, i32 %a)
  %r45.1 = call <4 x i32> @llvm.masked.expandload(ptr %in, <4 x i1> %r45.0, <4 x i32> zeroinitializer)
  %r45 = call i32 @llvm.vector.reduce.add(<4 x i32> %r45.1)
  call void @put(ptr %out, i32 45, i32 %r45)
  %r46.1 = call float @llvm.arithmetic.fence(float 1.5)
  %r46 = bitcast float %r46.1 to i32
  call void @put(ptr %out, i32 46, i32 %r46)
  %spread = getelementptr i32, ptr %out, i32 47
  call void @llvm.masked.store(<4 x i32> %v, ptr align 4 %spread, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  %packed = getelementptr i32, ptr %spread, i32 4
  call void @llvm.masked.compressstore(<4 x i32> %v, ptr %packed, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  ret void
}

; The conversions are of numbers just past a tie, which rounding to `float` first would lose: 2^30 + 2^22 + 1,
; -(2^62 + 2^54 + 1) and 1 + 2^-8 + 2^-40. So is the fused sum, (1 + 2^-4)^2 + 2^-40.
; RUN: test
; ARG: buffer u16 0*12
; EXPECT: u16 0x4e81 0xde81 0x3f81 0x3f91 0x4020 0xc000 0xc040 0x3f88 0xc020 0 0x3f88 1
; ARG: buffer u64 0x40400001 0xbfbfffffffffffff 0x3ff0100000001000 0x2b80c0203f88
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %out, ptr %in) {
  %inputs = load { i32, i64, double, <4 x bfloat> }, ptr %in
  %word = extractvalue { i32, i64, double, <4 x bfloat> } %inputs, 0
  %long = extractvalue { i32, i64, double, <4 x bfloat> } %inputs, 1
  %double = extractvalue { i32, i64, double, <4 x bfloat> } %inputs, 2
  %four = extractvalue { i32, i64, double, <4 x bfloat> } %inputs, 3
  %above.one = extractelement <4 x bfloat> %four, i32 0
  %negative = extractelement <4 x bfloat> %four, i32 1 ; -2.5
  %tiny = extractelement <4 x bfloat> %four, i32 2

  %a = uitofp i32 %word to bfloat
  %b = sitofp i64 %long to bfloat
  %c = fptrunc double %double to bfloat
  %d = call bfloat @llvm.fma.bf16(bfloat %above.one, bfloat %above.one, bfloat %tiny)
  %e = call bfloat @llvm.fabs.bf16(bfloat %negative)
  %f = call bfloat @llvm.copysign.bf16(bfloat 2.0, bfloat %negative)
  %g = call bfloat @llvm.floor.bf16(bfloat %negative)
  %h = call bfloat @llvm.vector.reduce.fmax.v4bf16(<4 x bfloat> %four)
  %pair = shufflevector <4 x bfloat> %four, <4 x bfloat> poison, <2 x i32> <i32 1, i32 0>
  %least = call <2 x bfloat> @llvm.minnum.v2bf16(<2 x bfloat> %pair, <2 x bfloat> zeroinitializer)
  %k = call bfloat @llvm.nvvm.fmax.bf16(bfloat %above.one, bfloat %negative)
  %l = call i16 @llvm.fptoui.sat.i16.bf16(bfloat %above.one)

  %with.a = insertelement <8 x bfloat> poison, bfloat %a, i32 0
  %with.b = insertelement <8 x bfloat> %with.a, bfloat %b, i32 1
  %with.c = insertelement <8 x bfloat> %with.b, bfloat %c, i32 2
  %with.d = insertelement <8 x bfloat> %with.c, bfloat %d, i32 3
  %with.e = insertelement <8 x bfloat> %with.d, bfloat %e, i32 4
  %with.f = insertelement <8 x bfloat> %with.e, bfloat %f, i32 5
  %with.g = insertelement <8 x bfloat> %with.f, bfloat %g, i32 6
  %with.h = insertelement <8 x bfloat> %with.g, bfloat %h, i32 7
  store <8 x bfloat> %with.h, ptr %out, align 2
  %out.8 = getelementptr i16, ptr %out, i32 8
  store <2 x bfloat> %least, ptr %out.8, align 2
  %out.10 = getelementptr i16, ptr %out, i32 10
  store bfloat %k, ptr %out.10
  %out.11 = getelementptr i16, ptr %out, i32 11
  store i16 %l, ptr %out.11
  ret void
}

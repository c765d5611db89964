; 2.5 is 0x4020. A sum of lanes rounds at each step, so 256 + 1 + 1 stays 256, which is 0x4380.
; FLAGS: --entry test
; RUN: test
; ARG: buffer u16 0*8
; EXPECT: 0x3f20 2 0x3f00 0x4000 0x4380 0x4020 0xc020 0x3f80
; ARG: buffer u16 0x4020 0x3f80
; EXPECT: 0x40a0 0x3f80
target triple = "x86_64-linux-gnu"

define void @test(ptr %out, ptr %in) {
  %x = load bfloat, ptr %in
  %split = call { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat %x)
  %fraction = extractvalue { bfloat, i32 } %split, 0
  store bfloat %fraction, ptr %out
  %exponent = extractvalue { bfloat, i32 } %split, 1
  %short = trunc i32 %exponent to i16
  %at1 = getelementptr i16, ptr %out, i32 1
  store i16 %short, ptr %at1
  %parts = call { bfloat, bfloat } @llvm.modf.bf16(bfloat %x)
  %at2 = getelementptr i16, ptr %out, i32 2
  store { bfloat, bfloat } %parts, ptr %at2
  %sum = call bfloat @llvm.vector.reduce.fadd.v2bf16(bfloat 0xR4380, <2 x bfloat> <bfloat 0xR3F80, bfloat 0xR3F80>)
  %at4 = getelementptr i16, ptr %out, i32 4
  store bfloat %sum, ptr %at4
  %old = atomicrmw fadd ptr %in, bfloat %x monotonic
  %at5 = getelementptr i16, ptr %out, i32 5
  store bfloat %old, ptr %at5
  %at6 = getelementptr i16, ptr %out, i32 6
  atomicrmw fsub ptr %at6, <2 x bfloat> <bfloat 0xR4020, bfloat 0xRBF80> monotonic, align 4
  ret void
}

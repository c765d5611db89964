; These need no new syntax, so every release reads them.
; ARG: buffer 0*12
; EXPECT: 0x84 0xa 0x0a 3 1 4 0xfffffffd 0xffffffff
; ARG: buffer 9 0xa5 0xf0 2 7 0
target triple = "spir64-unknown-unknown"

%Input = type { i32, [5 x i32] }

declare ptr addrspace(1) @llvm.structured.gep.p1(ptr addrspace(1), ...)
declare i32 @llvm.pdep.i32(i32, i32)
declare i32 @llvm.pext.i32(i32, i32)
declare <2 x i32> @llvm.masked.udiv.v2i32(<2 x i32>, <2 x i32>, <2 x i1>)
declare <2 x i32> @llvm.masked.urem.v2i32(<2 x i32>, <2 x i32>, <2 x i1>)
declare <2 x i32> @llvm.masked.sdiv.v2i32(<2 x i32>, <2 x i32>, <2 x i1>)
declare <2 x i32> @llvm.masked.srem.v2i32(<2 x i32>, <2 x i32>, <2 x i1>)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %at0 = call ptr addrspace(1) (ptr addrspace(1), ...) @llvm.structured.gep.p1(ptr addrspace(1) elementtype(%Input) %in, i32 1, i32 0)
  %v0 = load i32, ptr addrspace(1) %at0
  %at1 = call ptr addrspace(1) (ptr addrspace(1), ...) @llvm.structured.gep.p1(ptr addrspace(1) elementtype(%Input) %in, i32 1, i32 1)
  %v1 = load i32, ptr addrspace(1) %at1
  %at2 = call ptr addrspace(1) (ptr addrspace(1), ...) @llvm.structured.gep.p1(ptr addrspace(1) elementtype(%Input) %in, i32 1, i32 2)
  %v2 = load i32, ptr addrspace(1) %at2
  %deposited = call i32 @llvm.pdep.i32(i32 10, i32 %v0)
  %extracted = call i32 @llvm.pext.i32(i32 %v0, i32 %v1)
  %back = call i32 @llvm.pext.i32(i32 %deposited, i32 %v0)
  %divisors = insertelement <2 x i32> zeroinitializer, i32 %v2, i32 0
  %udivs = call <2 x i32> @llvm.masked.udiv.v2i32(<2 x i32> splat (i32 7), <2 x i32> %divisors, <2 x i1> <i1 true, i1 false>)
  %udiv = extractelement <2 x i32> %udivs, i32 0
  %urems = call <2 x i32> @llvm.masked.urem.v2i32(<2 x i32> splat (i32 7), <2 x i32> %divisors, <2 x i1> <i1 true, i1 false>)
  %urem = extractelement <2 x i32> %urems, i32 0
  %sdivs = call <2 x i32> @llvm.masked.sdiv.v2i32(<2 x i32> splat (i32 -7), <2 x i32> %divisors, <2 x i1> <i1 true, i1 false>)
  %sdiv = extractelement <2 x i32> %sdivs, i32 0
  %srems = call <2 x i32> @llvm.masked.srem.v2i32(<2 x i32> splat (i32 -7), <2 x i32> %divisors, <2 x i1> <i1 true, i1 false>)
  %srem = extractelement <2 x i32> %srems, i32 0
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %deposited, ptr addrspace(1) %out0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %extracted, ptr addrspace(1) %out1
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %back, ptr addrspace(1) %out2
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %udiv, ptr addrspace(1) %out3
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %urem, ptr addrspace(1) %out4
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 4, ptr addrspace(1) %out5
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %sdiv, ptr addrspace(1) %out6
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %srem, ptr addrspace(1) %out7
  ret void
}

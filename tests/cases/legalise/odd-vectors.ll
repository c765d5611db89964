; Vectors of 1, 5 and 6 lanes, and of odd lanes.
; EXPECT: 0x45233a 3 3 10 99 3 2 5 4
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %k.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %k = load i32, ptr addrspace(1) %k.at
  %five = load <5 x i32>, ptr addrspace(1) %in, align 4
  %twice = add <5 x i32> %five, %five
  %put = insertelement <5 x i32> %twice, i32 99, i32 %k
  %six = shufflevector <5 x i32> %put, <5 x i32> %five, <6 x i32> <i32 4, i32 2, i32 7, i32 0, i32 9, i32 1>
  %narrow = trunc <6 x i32> %six to <6 x i4>
  %bits = bitcast <6 x i4> %narrow to i24
  %word = zext i24 %bits to i32
  %got = extractelement <6 x i32> %six, i32 %k
  %one = bitcast i32 %got to <1 x float>
  %same = extractelement <1 x float> %one, i32 0
  %rest = getelementptr i32, ptr addrspace(1) %out, i64 3
  store <6 x i32> %six, ptr addrspace(1) %rest, align 4
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %word, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %got, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %same, ptr addrspace(1) %out.2, align 4
  ret void
}

; The optimiser may compute a lane past the end and then not use it, so the index is brought into range.
; EXPECT: 7 2
; ASM: OpBitwiseAnd
; ASM: OpVectorExtractDynamic
; ASM: OpSelect
; ASM: OpVectorInsertDynamic
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %four = load <4 x i32>, ptr addrspace(1) %in
  %three = shufflevector <4 x i32> %four, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %one = load i32, ptr addrspace(1) %in
  %far = mul i32 %one, 64000003
  %lane = extractelement <4 x i32> %four, i32 %far
  %changed = insertelement <3 x i32> %three, i32 9, i32 %far
  %is.inside = icmp ult i32 %far, 3
  %first = select i1 %is.inside, i32 %lane, i32 7
  store i32 %first, ptr addrspace(1) %out
  %chosen = select i1 %is.inside, <3 x i32> %changed, <3 x i32> %three
  %second = extractelement <3 x i32> %chosen, i32 %one
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %second, ptr addrspace(1) %next
  ret void
}

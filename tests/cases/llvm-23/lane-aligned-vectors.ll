; With `ve` in the data layout, a vector of three words takes 12 bytes. clang has it for HLSL.
; EXPECT: 4 7 8
target datalayout = "e-ve-i64:64-n8:16:32:64"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %first = load i32, ptr addrspace(1) %in
  %second = getelementptr <3 x i32>, ptr addrspace(1) %in, i32 %first
  %vector = load <3 x i32>, ptr addrspace(1) %second, align 4
  %x = extractelement <3 x i32> %vector, i32 0
  store i32 %x, ptr addrspace(1) %out
  %third = getelementptr [4 x <3 x i32>], ptr addrspace(1) %in, i32 0, i32 2
  %pair = load <2 x i32>, ptr addrspace(1) %third, align 4
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 1
  store <2 x i32> %pair, ptr addrspace(1) %rest, align 4
  ret void
}

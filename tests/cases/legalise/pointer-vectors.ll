; Gathers and scatters through a vector of pointers, under a mask.
; EXPECT: 0 4 77 10
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %index = load <4 x i32>, ptr addrspace(1) %in
  %from = getelementptr [3 x i32], ptr addrspace(1) %in, <4 x i32> %index
  %to = getelementptr i32, ptr addrspace(1) %out, <4 x i32> %index
  %odd = trunc <4 x i32> %index to <4 x i1>
  %got = call <4 x i32> @llvm.masked.gather(<4 x ptr addrspace(1)> align 4 %from, <4 x i1> %odd, <4 x i32> splat (i32 77))
  call void @llvm.masked.scatter(<4 x i32> %got, <4 x ptr addrspace(1)> align 4 %to, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
  ret void
}

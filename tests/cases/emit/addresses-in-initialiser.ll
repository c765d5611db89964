; EXPECT: 30
; ASM[opencl]: OpSpecConstantOp ... InBoundsPtrAccessChain
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@numbers = internal addrspace(2) constant [3 x i32] [i32 10, i32 20, i32 30]
@table = internal addrspace(2) constant [2 x ptr addrspace(2)] [
  ptr addrspace(2) @numbers, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @numbers, i64 8)]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %k.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %k = load i32, ptr addrspace(1) %k.at
  %slot = getelementptr [2 x ptr addrspace(2)], ptr addrspace(2) @table, i64 0, i32 %k
  %at = load ptr addrspace(2), ptr addrspace(2) %slot
  %got = load i32, ptr addrspace(2) %at
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %got, ptr addrspace(1) %out.0, align 4
  ret void
}

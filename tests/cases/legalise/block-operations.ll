; Fills and overlapping moves, of constant and of dynamic length.
; EXPECT: 1 2 512 768 1024 6 7 8 9 10
; EXPECT: 0xdababab 0xd0d0d0d 0xd0d0d0d 13
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %n.at = getelementptr i32, ptr addrspace(1) %in, i64 12
  %n = load i32, ptr addrspace(1) %n.at
  %byte = trunc i32 %n to i8
  %p5 = getelementptr i8, ptr addrspace(1) %out, i64 5
  %p40 = getelementptr i8, ptr addrspace(1) %out, i64 40
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 40, i1 false)
  call void @llvm.memmove(ptr addrspace(1) %p5, ptr addrspace(1) %out, i32 %n, i1 false)
  call void @llvm.memmove(ptr addrspace(1) %out, ptr addrspace(1) %p5, i32 7, i1 false)
  call void @llvm.memset(ptr addrspace(1) %p40, i8 %byte, i32 %n, i1 false)
  call void @llvm.memset(ptr addrspace(1) %p40, i8 171, i32 3, i1 false)
  call void @llvm.memset(ptr addrspace(1) %out, i8 255, i32 0, i1 false)
  ret void
}

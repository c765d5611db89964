; Halide counts dynamic shared memory from null, and LLVM folds some of those addresses to constants.
; RUN: test global=4 local=4
; ARG: buffer 0*4
; EXPECT: 33 32 31 30
; ARG: local 32
target triple = "nvptx64--"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

define ptx_kernel void @test(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr addrspace(3) null, i32 %t
  store i32 %t, ptr addrspace(3) %own
  %tens = mul i32 %t, 10
  %later = getelementptr i32, ptr addrspace(3) inttoptr (i64 16 to ptr addrspace(3)), i32 %t
  store i32 %tens, ptr addrspace(3) %later
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %other = sub i32 3, %t
  %theirs = getelementptr i32, ptr addrspace(3) null, i32 %other
  %a = load i32, ptr addrspace(3) %theirs
  %b = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) null, i64 28)
  %c = load i32, ptr addrspace(3) null
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %sum, ptr %to
  ret void
}

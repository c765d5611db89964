; Each block of four threads reverses its numbers through shared memory, and counts the odd ones.
; RUN: test global=8 local=4
; ARG: buffer 0..8
; EXPECT: 23 22 21 20 27 26 25 24
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [4 x i32] undef

define ptx_kernel void @test(ptr %data) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %start = mul i32 %block, %size
  %id = add i32 %start, %thread
  %own = getelementptr i32, ptr %data, i32 %id
  %value = load i32, ptr %own
  %slot = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %thread
  store i32 %value, ptr %slot
  %odd = trunc i32 %value to i1
  %count = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %odd)
  %mirror = sub i32 3, %thread
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %swapped = load i32, ptr addrspace(3) %other
  %tens = mul i32 %count, 10
  %result = add i32 %swapped, %tens
  store i32 %result, ptr %own
  ret void
}

; CUDA finds its thread from the size of a whole block, even in a last block that is cut short.
; TARGETS: vulkan
; FLAGS: --abi any-size
; RUN: test global=6 local=4
; ARG: buffer 9*7
; EXPECT: 0 1 2 3 4 5 9
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @test(ptr %out) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = mul i32 %block, %size
  %id = add i32 %start, %thread
  %place = getelementptr i32, ptr %out, i32 %id
  store i32 %id, ptr %place
  ret void
}

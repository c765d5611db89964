; CUDA's `__constant__`, with no initialiser. One that has an initialiser, or that no kernel reads, is no trouble.
; FLAGS: --host plain
; REFUSED: @gain is left for the host to fill
target triple = "nvptx64-nvidia-cuda"

@unread = addrspace(4) externally_initialized constant i32 0
@bias = addrspace(4) externally_initialized constant i32 7
@gain = addrspace(4) externally_initialized constant [4 x i32] zeroinitializer

define ptx_kernel void @test(ptr %out) {
  %bias = load i32, ptr addrspace(4) @bias
  %gain = load i32, ptr addrspace(4) @gain
  %sum = add i32 %bias, %gain
  store i32 %sum, ptr %out
  ret void
}

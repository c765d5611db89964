; A `__device__` pointer that no kernel sets. One that a kernel does set is no trouble.
; FLAGS: --host plain
; REFUSED: @table is left for the host to fill
target triple = "nvptx64-nvidia-cuda"

@last = addrspace(1) externally_initialized global ptr null
@table = addrspace(1) externally_initialized global ptr null
@llvm.compiler.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @table to ptr)], section "llvm.metadata"

define ptx_kernel void @test(ptr %out) {
  store ptr %out, ptr addrspace(1) @last
  %table = load ptr, ptr addrspacecast (ptr addrspace(1) @table to ptr)
  %value = load i32, ptr %table
  store i32 %value, ptr %out
  ret void
}

; clang 22 writes `atomicAdd` as sequential. It is relaxed, and in shared memory it is for the workgroup.
; TARGETS: vulkan
; RUN: test global=4 local=4
; EXPECT: 4
; AFTER: fences atomic<add, monotonic, workgroup>
; AFTER: fences atomic<add, monotonic, system>
; ASM-NOT: Coherent
target triple = "nvptx64-nvidia-cuda"
@count = internal addrspace(3) global i32 undef

define ptx_kernel void @test(ptr %out, ptr %in) {
  %a = atomicrmw add ptr addrspace(3) @count, i32 1 seq_cst
  %b = atomicrmw add ptr %out, i32 1 seq_cst
  ret void
}
!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.0"}

; A module with a fence passes data between threads, so its atomics keep their order.
; TARGETS: vulkan
; EXPECT: 1 7
; AFTER: built-ins atomic<add, seq_cst, system>
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @test(ptr %out, ptr %in) {
  %data = getelementptr i32, ptr %out, i64 1
  store i32 7, ptr %data
  call void @llvm.nvvm.membar.gl()
  %ticket = atomicrmw add ptr %out, i32 1 seq_cst
  ret void
}
declare void @llvm.nvvm.membar.gl()
!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.0"}

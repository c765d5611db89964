; The thread that draws the last ticket reads what the others wrote, so the atomic keeps its order, even with no fence.
; TARGETS: vulkan
; EXPECT: 1 7
; AFTER: built-ins atomic<add, seq_cst, system>
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @test(ptr %out, ptr %in) {
  %ticket = atomicrmw add ptr %out, i32 1 seq_cst
  %is_last = icmp eq i32 %ticket, 0
  %value = select i1 %is_last, i32 7, i32 8
  %data = getelementptr i32, ptr %out, i64 1
  store i32 %value, ptr %data
  ret void
}
!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.0"}

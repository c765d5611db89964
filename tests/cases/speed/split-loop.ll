; LLVM has made an inner loop of the `continue`. It is one loop again.
; TARGETS: vulkan
; FLAGS: --entry test
; EXPECT: 25 9
; ASM-COUNT: 1 OpLoopMerge
target triple = "x86_64-linux-gnu"

define void @test(ptr %out, ptr %in) {
entry:
  br label %outer
outer:
  %first = phi i64 [ 0, %entry ], [ %next, %odd ]
  %sum = phi i32 [ 0, %entry ], [ %added, %odd ]
  %after = add i64 %first, 1
  br label %inner
inner:
  %i = phi i64 [ %first, %outer ], [ %next, %load ]
  %ahead = phi i64 [ %after, %outer ], [ %further, %load ]
  %done = icmp eq i64 %i, 9
  br i1 %done, label %exit, label %load
load:
  %p = getelementptr i32, ptr %in, i64 %i
  %x = load i32, ptr %p
  %next = add i64 %i, 1
  %further = add i64 %ahead, 1
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %odd, label %inner
odd:
  %added = add i32 %sum, %x
  %place = trunc i64 %ahead to i32
  %q = getelementptr i32, ptr %out, i64 1
  store i32 %place, ptr %q
  br label %outer
exit:
  store i32 %sum, ptr %out
  ret void
}

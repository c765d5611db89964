; An iterator that LLVM has turned into a count of bytes still reads whole words.
; TARGETS: vulkan
; FLAGS: --entry test
; EXPECT: 15 36
; ASM-NOT: OpShiftRight
; ASM-NOT: OpCapability Int8
target triple = "x86_64-linux-gnu"

define void @test(ptr %out, ptr %in) {
entry:
  br label %loop
loop:
  %bytes = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %added, %loop ]
  %record = getelementptr inbounds i8, ptr %in, i64 %bytes
  %member = getelementptr inbounds i8, ptr %record, i64 4
  %x = load i32, ptr %member, align 4
  %added = add i32 %sum, %x
  %next = add nuw nsw i64 %bytes, 12
  %done = icmp eq i64 %next, 36
  br i1 %done, label %exit, label %loop
exit:
  %size = phi i64 [ %next, %loop ]
  store i32 %added, ptr %out
  %short = trunc i64 %size to i32
  %q = getelementptr i32, ptr %out, i64 1
  store i32 %short, ptr %q
  ret void
}

; A host program's loop with two entries gets one, since OpenCL lets a driver fail on it. A pointer crosses the header.
; TARGETS: opencl
; FLAGS: --entry test
; EXPECT: 2 1 2 1 2 0
; ASM: OpSwitch
target triple = "x86_64-unknown-linux-gnu"

define void @test(ptr %out, ptr %in) {
entry:
  %first = load i32, ptr %in
  %end = getelementptr i32, ptr %out, i64 5
  %is_zero = icmp eq i32 %first, 0
  br i1 %is_zero, label %one, label %two
one:
  %a = phi ptr [ %out, %entry ], [ %after_two, %two ]
  store i32 1, ptr %a
  %after_one = getelementptr i32, ptr %a, i64 1
  br label %two
two:
  %b = phi ptr [ %out, %entry ], [ %after_one, %one ]
  store i32 2, ptr %b
  %after_two = getelementptr i32, ptr %b, i64 1
  %has_room = icmp ult ptr %after_two, %end
  br i1 %has_room, label %one, label %done
done:
  ret void
}

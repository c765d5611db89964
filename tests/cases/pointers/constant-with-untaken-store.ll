; A store that never runs, or an atomic load, keeps a constant out of OpenCL's constant space.
; FLAGS: --entry test
; EXPECT: 5 6
target triple = "x86_64-unknown-linux-gnu"

@five = internal constant i32 5
@six = internal constant i32 6

define void @test(ptr %out, ptr %in) {
  %one = load i32, ptr %in
  %never = icmp eq i32 %one, 9
  br i1 %never, label %write, label %read
write:
  store i32 0, ptr @five
  br label %read
read:
  %five = load i32, ptr @five
  store i32 %five, ptr %out
  %six = load atomic i32, ptr @six monotonic, align 4
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %six, ptr %second
  ret void
}

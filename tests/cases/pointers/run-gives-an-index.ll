; Two neighbouring loads become one, and each still serves as an index.
; FLAGS: --entry test
; EXPECT: 4 5
target triple = "x86_64-unknown-linux-gnu"

define void @test(ptr %out, ptr %in) {
  %one = load i32, ptr %in
  %is_one = icmp eq i32 %one, 1
  %either = select i1 %is_one, ptr %in, ptr %out
  %third = getelementptr i8, ptr %either, i64 8
  %fourth = getelementptr i8, ptr %either, i64 12
  %i = load i32, ptr %third
  %j = load i32, ptr %fourth
  %p = getelementptr i32, ptr %in, i32 %i
  %q = getelementptr i32, ptr %in, i32 %j
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  store i32 %x, ptr %out
  %second = getelementptr i8, ptr %out, i64 4
  store i32 %y, ptr %second
  ret void
}

; Host IR gets its address spaces from regions, so it needs no generic pointers where each has one space.
; TARGETS: opencl1.2
; FLAGS: --entry test
; ASM: UniformConstant
; EXPECT: 30 2
target triple = "x86_64-unknown-linux-gnu"

@table = internal constant [2 x i32] [i32 20, i32 30]

define internal i32 @second(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  %value = load i32, ptr %q
  ret i32 %value
}

define void @test(ptr %out, ptr %in) {
  %a = call i32 @second(ptr @table)
  %b = call i32 @second(ptr %in)
  store i32 %a, ptr %out
  %out.1 = getelementptr i32, ptr %out, i64 1
  store i32 %b, ptr %out.1
  ret void
}

; FLAGS: --entry test
; REFUSED: takes more than 16777216 steps
target triple = "x86_64-linux-gnu"

@table = internal global [100000 x i32] zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @fill, ptr null }]

define internal void @fill() {
  br label %again
again:
  call void @llvm.memset.p0.i64(ptr @table, i8 1, i64 400000, i1 false)
  br label %again
}

define void @test(ptr %out, ptr %in) {
  %value = load i32, ptr @table
  store i32 %value, ptr %out
  ret void
}

; FLAGS: --entry test
; EXPECT: 12
target triple = "x86_64-unknown-linux-gnu"
define internal i32 @pair(i32 %first, ...) {
  %list = alloca [3 x i64]
  %copy = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %second = va_arg ptr %list, i32
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  %wide = va_arg ptr %copy, i64
  %third = trunc i64 %wide to i32
  %sum = add i32 %first, %second
  %product = mul i32 %sum, %third
  ret i32 %product
}

define void @test(ptr %out, ptr %in) {
  %one = load i32, ptr %in
  %result = call i32 (i32, ...) @pair(i32 2, i32 %one, i64 4)
  store i32 %result, ptr %out
  ret void
}

; FLAGS: --entry test
; REFUSED: @same is called with another type than its own, and the values cannot be converted
target triple = "x86_64-linux-gnu"

define internal float @same(float %x) {
  ret float %x
}

define void @test(ptr %out, ptr %in) {
  %result = call i32 @same(i32 1)
  store i32 %result, ptr %out
  ret void
}

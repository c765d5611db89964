; The heap holds both its own address and a buffer's, so the last pointer seems to be read from that buffer.
; FLAGS: --entry test --heap-size 1024
; EXPECT: 1
; WARNING-NOT: warning
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)

define void @test(ptr %out, ptr %in) {
  %inner = call ptr @malloc(i64 8)
  %outer = call ptr @malloc(i64 8)
  store ptr %in, ptr %inner
  store ptr %inner, ptr %outer
  %found = load ptr, ptr %outer
  %data = load ptr, ptr %found
  %first = load i32, ptr %data
  store i32 %first, ptr %out
  ret void
}

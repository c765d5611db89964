; With this layout, the member that the other input reads would move.
; LINK: inputs/older-layout.ll
; REFUSED: different data layouts
target datalayout = "e-i64:32"
target triple = "nvptx64-nvidia-cuda"

declare i32 @third(ptr)

define ptx_kernel void @test(ptr %out, ptr %in) {
  %value = call i32 @third(ptr %in)
  store i32 %value, ptr %out
  ret void
}

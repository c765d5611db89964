; The other input's layout differs only in what it does not use.
; LINK: inputs/older-layout.ll
; EXPECT: 3
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

declare i32 @third(ptr)

define ptx_kernel void @test(ptr %out, ptr %in) {
  %value = call i32 @third(ptr %in)
  store i32 %value, ptr %out
  ret void
}

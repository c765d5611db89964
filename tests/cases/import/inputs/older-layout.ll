target datalayout = "e-i64:64-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-gpulibs"

define i32 @third(ptr %pair) {
  %member = getelementptr { i32, i64 }, ptr %pair, i32 0, i32 1
  %value = load i32, ptr %member
  ret i32 %value
}

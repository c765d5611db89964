; Names stay text, and unnamed values keep LLVM's numbers, whatever order the blocks are in.
; TARGETS: opencl
; INFER: @"we\22ird\1B"(i32* %0, i32* %"größe <b>")
; INFER: %5 i32*
; INFER: %3 i32*
target triple = "spirv64-unknown-unknown"
define spir_func void @"we\22ird\1B"(ptr %0, ptr %"größe <b>") {
  br label %4
2:
  %3 = getelementptr i32, ptr %"größe <b>", i64 1
  store i32 0, ptr %3
  ret void
4:
  %5 = getelementptr i32, ptr %0, i64 1
  store i32 0, ptr %5
  br label %2
}

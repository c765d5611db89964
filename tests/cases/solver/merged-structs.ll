; LLVM's linker makes one type of all the structs with one shape. Each use has its own pointees, and a member whose uses agree has one.
; TARGETS: opencl
; INFER: %span = { i8*, i8* }
; INFER: float* @floats(
; INFER: i64* @longs(
; INFER: i16* @marks(
; INFER: i8* @unknown(
; INFER: 0 casts
; VALID:
target triple = "spir64"
%span = type { ptr, ptr }

define ptr @floats(ptr %span) {
  %slot = getelementptr %span, ptr %span, i32 0, i32 0
  %data = load ptr, ptr %slot
  store float 1.0, ptr %data
  %other = getelementptr %span, ptr %span, i32 0, i32 1
  %marks = load ptr, ptr %other
  store i16 1, ptr %marks
  ret ptr %data
}

define ptr @longs(ptr %span) {
  %slot = getelementptr %span, ptr %span, i32 0, i32 0
  %data = load ptr, ptr %slot
  store i64 1, ptr %data
  ret ptr %data
}

define ptr @marks(ptr %span) {
  %other = getelementptr %span, ptr %span, i32 0, i32 1
  %marks = load ptr, ptr %other
  ret ptr %marks
}

define void @caller(ptr %span) {
  call ptr @marks(ptr %span)
  ret void
}

define ptr @unknown(ptr %span) {
  %second = getelementptr %span, ptr %span, i32 0, i32 1
  %any = load ptr, ptr %second
  ret ptr %any
}

; Functions that call each other pool what each knows of a list's nodes.
; TARGETS: opencl
; INFER: %s1 = { i32, float, %s1* }
; INFER: @even(%s1* %node)
; INFER: @odd(%s1* %node)
; INFER: 0 casts, 0 fallbacks
; VALID:
target triple = "spir64-unknown-unknown"
define spir_func void @even(ptr %node) {
  store i32 0, ptr %node
  %link = getelementptr i8, ptr %node, i64 8
  %next = load ptr, ptr %link
  call spir_func void @odd(ptr %next)
  ret void
}

define spir_func void @odd(ptr %node) {
  %weight = getelementptr i8, ptr %node, i64 4
  store float 1.0, ptr %weight
  call spir_func void @even(ptr %node)
  ret void
}

; An `int *` parameter is known only at offset 0, so it does not weld together the structs of its callers.
; TARGETS: opencl
; INFER: %s1 = { i32, float }
; INFER: %s2 = { i32, double }
; INFER: @clear(i32* %p)
; INFER: 0 casts, 0 fallbacks
; VALID:
target triple = "spir64-unknown-unknown"
define internal spir_func void @clear(ptr %p) {
  store i32 0, ptr %p
  ret void
}

define spir_func void @narrow(ptr %a) {
  %weight = getelementptr i8, ptr %a, i64 4
  store float 1.0, ptr %weight
  call spir_func void @clear(ptr %a)
  ret void
}

define spir_func void @wide(ptr %b) {
  %weight = getelementptr i8, ptr %b, i64 8
  store double 1.0, ptr %weight
  call spir_func void @clear(ptr %b)
  ret void
}

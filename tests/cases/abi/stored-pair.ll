; Each pointer in a stored aggregate has the address of the buffer that was bound.
; FLAGS: --entry test
; RUN:
; ARG: buffer 5*4
; EXPECT: 0 0 0 0
; ARG: null
; ARG: null
target triple = "x86_64-unknown-linux-gnu"

define void @test(ptr %out, ptr %first, ptr %second) {
  %half = insertvalue { ptr, ptr } poison, ptr %first, 0
  %pair = insertvalue { ptr, ptr } %half, ptr %second, 1
  store { ptr, ptr } %pair, ptr %out
  ret void
}

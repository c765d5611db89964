; A symbol that has no name is called by its number.
; TARGETS: opencl
; INFER: @0 float*
; INFER: @1 i16*
; INFER: void @2()
target triple = "x86_64-unknown-linux-gnu"
@0 = global float 1.0
@named = global i32 1
@1 = global i16 1

define void @2() {
  ret void
}

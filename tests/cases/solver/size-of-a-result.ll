; A function that returns a reference gives the size of its object.
; TARGETS: opencl
; INFER: %s1 = { float }  12 bytes, members at 4
; INFER: %s1* @small()
target triple = "x86_64-unknown-linux-gnu"

declare ptr @allocate()

define dereferenceable(12) ptr @small() {
  %object = call ptr @allocate()
  %member = getelementptr inbounds i8, ptr %object, i64 4
  store float 1.0, ptr %member
  ret ptr %object
}

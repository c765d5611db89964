; The cursor is a node only where it is not the header. So the tree does not gain a node's key.
; TARGETS: opencl
; INFER: %s1 = { i8, %s2* }
; INFER: %s2 = { double }  40 bytes, members at 32
; INFER: double @least(%s1* %tree)
target triple = "x86_64-unknown-linux-gnu"

define double @least(ptr %tree) {
entry:
  %header = getelementptr inbounds i8, ptr %tree, i64 8
  %slot = getelementptr inbounds i8, ptr %tree, i64 16
  %root = load ptr, ptr %slot
  %is_empty = icmp eq ptr %root, null
  %found = select i1 %is_empty, ptr %header, ptr %root
  %is_end = icmp eq ptr %found, %header
  br i1 %is_end, label %none, label %some
some:
  %key = getelementptr inbounds i8, ptr %found, i64 32
  %value = load double, ptr %key
  ret double %value
none:
  ret double 0.0
}

; `link = &owner->head; link = &(*link)->next`, where `next` is at byte 0. The owner has a link there, and no whole node.
; TARGETS: opencl
; INFER: %s1 = { %s2* }  32 bytes, members at 24
; INFER: %s2 = { %s2*, float }
; INFER: void @clear(%s1* %owner)
target triple = "x86_64-unknown-linux-gnu"

define void @clear(ptr %owner) {
entry:
  %head = getelementptr inbounds i8, ptr %owner, i64 24
  br label %test
test:
  %link = phi ptr [ %head, %entry ], [ %node, %body ]
  %node = load ptr, ptr %link
  %is_end = icmp eq ptr %node, null
  br i1 %is_end, label %end, label %body
body:
  %value = getelementptr inbounds i8, ptr %node, i64 8
  store float 0.0, ptr %value
  br label %test
end:
  ret void
}

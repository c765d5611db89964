; The two pointers of a returned pair keep their own regions, so neither access needs a switch.
; FLAGS: --entry test
; ASM-NOT: OpBranchConditional
; EXPECT: 2
target triple = "x86_64-unknown-linux-gnu"

define internal { ptr, ptr } @zip(ptr %a, ptr %b) {
  %next = getelementptr i32, ptr %b, i64 1
  %half = insertvalue { ptr, ptr } poison, ptr %a, 0
  %pair = insertvalue { ptr, ptr } %half, ptr %next, 1
  ret { ptr, ptr } %pair
}

define void @test(ptr %out, ptr %in) {
  %pair = call { ptr, ptr } @zip(ptr %out, ptr %in)
  %to = extractvalue { ptr, ptr } %pair, 0
  %from = extractvalue { ptr, ptr } %pair, 1
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; Pointers inside aggregates and inside other pointers are typed, and a cycle through memory is a recursive type.
; TARGETS: opencl
; INFER: %node = { float addrspace(1)*, %node* }
; INFER: @deep(i16*** %p)
; INFER: { i32*, i64 } @slice(i32* %p)
; INFER: %next %node*
; INFER: 0 casts, 0 fallbacks
; ASM: OpTypeForwardPointer
target triple = "spirv64-unknown-unknown"
%node = type { ptr addrspace(1), ptr }

define spir_func i16 @deep(ptr %p) {
  %q = load ptr, ptr %p
  %r = load ptr, ptr %q
  %v = load i16, ptr %r
  ret i16 %v
}

define spir_func { ptr, i64 } @slice(ptr %p) {
  store i32 0, ptr %p
  %pair = insertvalue { ptr, i64 } { ptr null, i64 1 }, ptr %p, 0
  ret { ptr, i64 } %pair
}

define spir_func void @walk(ptr %head) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %head, %entry ], [ %next, %loop ]
  %data = load ptr addrspace(1), ptr %at
  store float 0.0, ptr addrspace(1) %data
  %link = getelementptr %node, ptr %at, i64 0, i32 1
  %next = load ptr, ptr %link
  %last = icmp eq ptr %next, null
  br i1 %last, label %end, label %loop
end:
  ret void
}

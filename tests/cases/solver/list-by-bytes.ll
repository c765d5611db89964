; A list that is walked by byte offsets keeps the type that its nodes were declared with.
; INFER: %at %node*
; INFER: %next %node*
; INFER: 0 casts
; LOWERED[vulkan]: 0 flat
; EXPECT: 34
target triple = "spirv64-unknown-unknown"
%node = type { i32, ptr }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %first = alloca %node
  %last = alloca %node
  store %node { i32 4, ptr null }, ptr %last
  %filled = insertvalue %node { i32 3, ptr null }, ptr %last, 1
  store %node %filled, ptr %first
  br label %loop
loop:
  %at = phi ptr [ %first, %entry ], [ %next, %loop ]
  %digits = phi i32 [ 0, %entry ], [ %more, %loop ]
  %digit = load i32, ptr %at
  %shifted = mul i32 %digits, 10
  %more = add i32 %shifted, %digit
  %link = getelementptr inbounds i8, ptr %at, i64 8
  %next = load ptr, ptr %link
  %done = icmp eq ptr %next, null
  br i1 %done, label %end, label %loop
end:
  store i32 %more, ptr addrspace(1) %out
  ret void
}

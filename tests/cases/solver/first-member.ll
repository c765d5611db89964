; A pointer descends to a first member on its way into a select. It is not unified with its own field.
; TARGETS: opencl
; INFER: %s %outer*
; INFER: %second i32*
; INFER: %either i32*
; INFER: 0 casts, 0 fallbacks
; EXPECT: 7 9
target triple = "spirv64-unknown-unknown"
%outer = type { { i32, i32 }, float }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %s = alloca %outer
  %second = getelementptr i8, ptr %s, i64 4
  store i32 7, ptr %s
  store i32 9, ptr %second
  %one = load i32, ptr addrspace(1) %in
  %is.one = icmp eq i32 %one, 1
  %either = select i1 %is.one, ptr %s, ptr %second
  %other = select i1 %is.one, ptr %second, ptr %s
  %a = load i32, ptr %either
  %b = load i32, ptr %other
  %out.1 = getelementptr i8, ptr addrspace(1) %out, i64 4
  store i32 %a, ptr addrspace(1) %out
  store i32 %b, ptr addrspace(1) %out.1
  ret void
}

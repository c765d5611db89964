; A byte offset that is one of two multiples of 4 is a step over words, backward too, and needs no cast.
; TARGETS: opencl
; ASM-NOT: OpBitcast
; EXPECT: 2 5
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %yes = icmp eq i32 %one, 1
  %third = getelementptr i8, ptr addrspace(1) %in, i64 8
  %back = select i1 %yes, i64 -4, i64 8
  %forth = select i1 %yes, i64 8, i64 -4
  %p = getelementptr i8, ptr addrspace(1) %third, i64 %back
  %q = getelementptr i8, ptr addrspace(1) %third, i64 %forth
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %out.1 = getelementptr i8, ptr addrspace(1) %out, i64 4
  store i32 %a, ptr addrspace(1) %out
  store i32 %b, ptr addrspace(1) %out.1
  ret void
}

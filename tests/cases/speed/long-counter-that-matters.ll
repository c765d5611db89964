; A counter that passes 2^32, and a sum whose high word is kept, stay 64 bits wide.
; TARGETS: vulkan
; EXPECT: 3 1 4 2
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %one = load i32, ptr addrspace(1) %in
  %bound = zext i32 %one to i64
  br label %loop
loop:
  %i = phi i64 [4294967295, %entry], [%next, %latch]
  %sum = phi i64 [0, %entry], [%more, %latch]
  %rounds = phi i32 [0, %entry], [%counted, %latch]
  %is.enough = icmp eq i32 %rounds, 4
  br i1 %is.enough, label %done, label %latch
latch:
  %counted = add i32 %rounds, 1
  %more = add i64 %sum, 2147483649
  %next = add i64 %i, 1
  %is.last = icmp eq i64 %next, %bound
  br i1 %is.last, label %done, label %loop
done:
  store i64 %i, ptr addrspace(1) %out
  %second = getelementptr i8, ptr addrspace(1) %out, i64 8
  store i64 %sum, ptr addrspace(1) %second
  ret void
}

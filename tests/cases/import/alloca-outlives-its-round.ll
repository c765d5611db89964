; Each round reads the memory of the one before.
; RUN: test
; ARG: buffer 0
; EXPECT: 5
; ARG: value 5
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out, i32 %count) {
entry:
  %first = alloca i32
  store i32 0, ptr %first
  br label %loop
loop:
  %previous = phi ptr [%first, %entry], [%cell, %loop]
  %row = alloca [3 x i32]
  %cell = getelementptr i32, ptr %row, i32 1
  store i32 1, ptr %cell
  %before = load i32, ptr %previous
  %sum = add i32 %before, 1
  store i32 %sum, ptr %cell
  store i32 %sum, ptr addrspace(1) %out
  %again = icmp ult i32 %sum, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}

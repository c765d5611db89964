; No address outlives its round of the loop, so one variable serves them all.
; EXPECT: 0 11 22
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %row = alloca [3 x i32]
  store [3 x i32] [i32 0, i32 11, i32 22], ptr %row
  %cell = getelementptr i32, ptr %row, i32 %i
  %value = load i32, ptr %cell
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %slot
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}

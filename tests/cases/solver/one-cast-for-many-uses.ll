; A float that is accessed as an integer in two branches is cast once, where both can see it.
; TARGETS: opencl
; ASM-COUNT: 1 OpBitcast
; EXPECT: 0 7
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %one = load i32, ptr addrspace(1) %in
  %yes = icmp eq i32 %one, 1
  %p = getelementptr float, ptr addrspace(1) %out, i32 %one
  br i1 %yes, label %seven, label %eight
eight:
  store i32 8, ptr addrspace(1) %p
  ret void
seven:
  store i32 7, ptr addrspace(1) %p
  ret void
}

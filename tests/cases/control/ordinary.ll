; An `if` in a loop needs no variable and keeps its phis.
; EXPECT: 25
; ASM-COUNT[vulkan]: 1 OpLoopMerge
; ASM-COUNT[vulkan]: 1 OpSelectionMerge
; ASM-COUNT: 3 OpPhi
; ASM-NOT: OpVariable ... Function
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %n = load i32, ptr addrspace(1) %in
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %add, label %latch
add:
  %more = add i32 %sum, %i
  br label %latch
latch:
  %total = phi i32 [ %more, %add ], [ %sum, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 10
  br i1 %again, label %loop, label %done
done:
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %total, ptr addrspace(1) %out.0, align 4
  ret void
}

; Two entries to a cycle, and an exit from two loops at once.
; EXPECT: 0 8067
; ASM-COUNT: 1 OpIMul
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %n = load i32, ptr addrspace(1) %in
  br label %outer
outer:
  %round = phi i32 [ %n, %entry ], [ %b, %right ]
  %odd = trunc i32 %round to i1
  br i1 %odd, label %left, label %right
left:
  %x = phi i32 [ %round, %outer ], [ %b, %right.on ]
  %a = mul i32 %x, 3
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %n
  %far = icmp ugt i32 %a, 5000
  br i1 %far, label %done, label %right
right:
  %y = phi i32 [ %round, %outer ], [ %a, %left ]
  %b = add i32 %y, 5
  %low = and i32 %b, 4
  %stay = icmp eq i32 %low, 0
  br i1 %stay, label %right.on, label %outer
right.on:
  br label %left
done:
  store i32 %a, ptr addrspace(1) %at
  ret void
}

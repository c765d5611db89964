; A variable in address space 0 moves to global memory.
; EXPECT: 43
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@counter = internal global i32 40

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %a = load i32, ptr addrspace(1) %a.at
  %old = load i32, ptr @counter
  %new = add i32 %old, %a
  store i32 %new, ptr @counter
  %got = load i32, ptr @counter
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %got, ptr addrspace(1) %out.0, align 4
  ret void
}

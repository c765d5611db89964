; The stores before a panic stay, and nothing after it runs, in any caller.
; EXPECT: 4 7
; PANICS: it called `panic`
; ASM-NOT: format
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare void @panic(ptr) noreturn

define internal void @format(ptr %value) {
  call void asm sideeffect "nop", ""()
  ret void
}

define internal spir_func i32 @checked(ptr addrspace(1) %in, i32 %index) {
  %message = alloca ptr
  store ptr @format, ptr %message
  %fits = icmp ult i32 %index, 8
  br i1 %fits, label %read, label %fail
fail:
  call void @panic(ptr %message)
  unreachable
read:
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %value = load i32, ptr addrspace(1) %at
  ret i32 %value
}

define spir_func void @outer(ptr addrspace(1) %to, ptr addrspace(1) %in, i32 %index) {
  store i32 7, ptr addrspace(1) %to
  %value = call spir_func i32 @checked(ptr addrspace(1) %in, i32 %index)
  store i32 %value, ptr addrspace(1) %to
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %n.at = getelementptr i32, ptr addrspace(1) %in, i64 9
  %n = load i32, ptr addrspace(1) %n.at
  %first = call spir_func i32 @checked(ptr addrspace(1) %in, i32 3)
  store i32 %first, ptr addrspace(1) %out
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  call spir_func void @outer(ptr addrspace(1) %next, ptr addrspace(1) %in, i32 %n)
  store i32 0, ptr addrspace(1) %out
  ret void
}

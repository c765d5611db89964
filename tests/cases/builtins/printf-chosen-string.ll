; An offset after a choice between strings applies to whichever is chosen.
; TARGETS: vulkan
; PRINTS: ft
; PRINTS: ght
target triple = "spir64-unknown-unknown"

@format = internal addrspace(2) constant [4 x i8] c"%s\0A\00"
@left = internal addrspace(2) constant [5 x i8] c"left\00"
@right = internal addrspace(2) constant [6 x i8] c"right\00"

declare spir_func i32 @printf(ptr addrspace(2), ...)

define internal spir_func void @show(i32 %number) {
  %is_one = icmp eq i32 %number, 1
  %side = select i1 %is_one, ptr addrspace(2) @left, ptr addrspace(2) @right
  %rest = getelementptr i8, ptr addrspace(2) %side, i64 2
  call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, ptr addrspace(2) %rest)
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  call spir_func void @show(i32 %one)
  call spir_func void @show(i32 2)
  ret void
}

; Julia's space for tracked pointers, and a space for functions, are other names for all memory.
; EXPECT: 14
target datalayout = "e-i64:64-G1-P9"
target triple = "spirv64-unknown-unknown"

define internal i32 @twice(ptr addrspace(11) %tracked) addrspace(9) noinline {
  %value = load i32, ptr addrspace(11) %tracked
  %doubled = add i32 %value, %value
  ret i32 %doubled
}

define internal i32 @zero(ptr addrspace(11) %tracked) addrspace(9) noinline {
  ret i32 0
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) addrspace(9) {
  %one = load i32, ptr addrspace(1) %in
  %is.one = icmp eq i32 %one, 1
  %function = select i1 %is.one, ptr addrspace(9) @twice, ptr addrspace(9) @zero
  %variable = alloca i32
  store i32 7, ptr %variable
  %tracked = addrspacecast ptr %variable to ptr addrspace(11)
  %result = call addrspace(9) i32 %function(ptr addrspace(11) %tracked)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

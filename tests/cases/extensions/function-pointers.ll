; TARGETS: intel
; FLAGS: --with SPV_INTEL_function_pointers
; EXPECT: 42 6
; ASM: OpConstantFunctionPointerINTEL
; ASM-COUNT: 2 OpFunctionPointerCallINTEL
; ASM-NOT: "twice" Export
target triple = "spir64-unknown-unknown"

@table = internal addrspace(1) constant [2 x ptr] [ptr @twice, ptr @plus_one]

define internal spir_func i32 @twice(i32 %x) {
  %y = mul i32 %x, 2
  ret i32 %y
}

define internal spir_func i32 @plus_one(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define spir_func i32 @apply(ptr %function, i32 %x) noinline {
  %y = call spir_func i32 %function(i32 %x)
  ret i32 %y
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %first = call spir_func i32 @apply(ptr @twice, i32 21)
  store i32 %first, ptr addrspace(1) %out
  %index = load i32, ptr addrspace(1) %in
  %entry = getelementptr ptr, ptr addrspace(1) @table, i32 %index
  %function = load ptr, ptr addrspace(1) %entry
  %second = call spir_func i32 %function(i32 5)
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %second, ptr addrspace(1) %next
  ret void
}

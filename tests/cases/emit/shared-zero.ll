; Vulkan clears shared memory only for a null constant, even of a number.
; TARGETS: vulkan
; ASM: OpConstantNull
; EXPECT: 7
target triple = "spir64-unknown-unknown"

@g = internal addrspace(3) global i32 0

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(3) @g
  %next = add i32 %value, 7
  store i32 %next, ptr addrspace(1) %out
  ret void
}

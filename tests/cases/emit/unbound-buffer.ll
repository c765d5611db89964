; TARGETS: vulkan
; REFUSED: @g ... needs a descriptor set and a binding
target triple = "spir64-unknown-unknown"

@g = external addrspace(11) global i32

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(11) @g
  %next = add i32 %value, 7
  store i32 %next, ptr addrspace(1) %out
  ret void
}

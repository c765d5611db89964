; REFUSED: @g ... cannot have an initialiser
target triple = "spir64-unknown-unknown"

@g = internal addrspace(7) global i32 2

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(7) @g
  %next = add i32 %value, 7
  store i32 %next, ptr addrspace(1) %out
  ret void
}

; A helper that leaves a type open is generalised, so two members of one struct pass through it unharmed.
; INFER[opencl]: %s1 = { float, i32 }
; INFER[opencl]: @id : ∀a. a addrspace(1)* -> a addrspace(1)*
; INFER: 0 casts, 0 fallbacks
; ASM-NOT[opencl]: OpBitcast
; EXPECT: 1065353216 7
target triple = "spir64-unknown-unknown"
define internal spir_func ptr addrspace(1) @id(ptr addrspace(1) %p) noinline {
  ret ptr addrspace(1) %p
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %seven = add i32 %one, 6
  %count = getelementptr i8, ptr addrspace(1) %out, i64 4
  %as.float = call spir_func ptr addrspace(1) @id(ptr addrspace(1) %out)
  %as.int = call spir_func ptr addrspace(1) @id(ptr addrspace(1) %count)
  store float 1.0, ptr addrspace(1) %as.float
  store i32 %seven, ptr addrspace(1) %as.int
  ret void
}

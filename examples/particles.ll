; The module that docs/architecture.md follows from constraints to SPIR-V.
target triple = "spir64-unknown-unknown"

define internal spir_func ptr addrspace(1) @id(ptr addrspace(1) %p) {
  ret ptr addrspace(1) %p
}

define spir_kernel void @reset(ptr addrspace(1) %all, ptr addrspace(1) %total, i64 %i) {
  %item = getelementptr [8 x i8], ptr addrspace(1) %all, i64 %i
  %age = getelementptr i8, ptr addrspace(1) %item, i64 4
  store float 1.0, ptr addrspace(1) %item
  %a = call spir_func ptr addrspace(1) @id(ptr addrspace(1) %age)
  %t = call spir_func ptr addrspace(1) @id(ptr addrspace(1) %total)
  store i32 0, ptr addrspace(1) %a
  store double 0.0, ptr addrspace(1) %t
  ret void
}

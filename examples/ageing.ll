; What an optimiser leaves of a loop over structs: opaque pointers and byte offsets.
target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @step(ptr addrspace(1) %particles, ptr addrspace(1) %hashes) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %bytes = shl i64 %i, 3
  %particle = getelementptr inbounds i8, ptr addrspace(1) %particles, i64 %bytes
  %age = getelementptr inbounds i8, ptr addrspace(1) %particle, i64 4
  %m = load float, ptr addrspace(1) %particle
  %lighter = fmul float %m, 0.5
  store float %lighter, ptr addrspace(1) %particle
  %a = load i32, ptr addrspace(1) %age
  %older = add i32 %a, 1
  store i32 %older, ptr addrspace(1) %age
  %bits = load i32, ptr addrspace(1) %particle
  %hash = getelementptr inbounds i32, ptr addrspace(1) %hashes, i64 %i
  store i32 %bits, ptr addrspace(1) %hash
  ret void
}

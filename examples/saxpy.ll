; y[i] = a * x[i] + y[i], with one work item for each i.
; The addresses are byte offsets, so only the loads and the store say that x and y point to floats.
target triple = "spirv64-unknown-unknown"

define spir_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {
entry:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %offset = shl nuw nsw i64 %i, 2
  %x.at = getelementptr inbounds i8, ptr addrspace(1) %x, i64 %offset
  %y.at = getelementptr inbounds i8, ptr addrspace(1) %y, i64 %offset
  %x.value = load float, ptr addrspace(1) %x.at, align 4
  %y.value = load float, ptr addrspace(1) %y.at, align 4
  %scaled = fmul float %a, %x.value
  %sum = fadd float %scaled, %y.value
  store float %sum, ptr addrspace(1) %y.at, align 4
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)

; HIP passes every argument through an integer. Each buffer stays apart: one access each, and one load of `%i`.
; RUN: sum
; ARG: buffer f32 0 0
; EXPECT: 0 254
; ARG: buffer f32 1 2
; ARG: buffer f32 1 4
; ARG: buffer f32 1 8
; ARG: buffer f32 1 16
; ARG: buffer f32 1 32
; ARG: buffer f32 1 64
; ARG: buffer f32 1 128
; ARG: value 1
; ASM-NOT: OpConvertUToPtr
; ASM-NOT: OpSwitch
; ASM-NOT: OpBranchConditional
; ASM-NOT: OpBitcast
; ASM-COUNT[vulkan]: 8 OpLoad
; ASM-COUNT: 1 OpStore
target triple = "spirv64"

define spir_kernel void @sum(
    ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c,
    ptr addrspace(1) %d, ptr addrspace(1) %e, ptr addrspace(1) %f, ptr addrspace(1) %g, i32 %i) {
  %out.bits = ptrtoint ptr addrspace(1) %out to i64
  %out.generic = inttoptr i64 %out.bits to ptr addrspace(4)
  %out.at = getelementptr inbounds float, ptr addrspace(4) %out.generic, i32 %i
  %a.bits = ptrtoint ptr addrspace(1) %a to i64
  %a.generic = inttoptr i64 %a.bits to ptr addrspace(4)
  %a.at = getelementptr inbounds float, ptr addrspace(4) %a.generic, i32 %i
  %a.value = load float, ptr addrspace(4) %a.at
  %b.bits = ptrtoint ptr addrspace(1) %b to i64
  %b.generic = inttoptr i64 %b.bits to ptr addrspace(4)
  %b.at = getelementptr inbounds float, ptr addrspace(4) %b.generic, i32 %i
  %b.value = load float, ptr addrspace(4) %b.at
  %c.bits = ptrtoint ptr addrspace(1) %c to i64
  %c.generic = inttoptr i64 %c.bits to ptr addrspace(4)
  %c.at = getelementptr inbounds float, ptr addrspace(4) %c.generic, i32 %i
  %c.value = load float, ptr addrspace(4) %c.at
  %d.bits = ptrtoint ptr addrspace(1) %d to i64
  %d.generic = inttoptr i64 %d.bits to ptr addrspace(4)
  %d.at = getelementptr inbounds float, ptr addrspace(4) %d.generic, i32 %i
  %d.value = load float, ptr addrspace(4) %d.at
  %e.bits = ptrtoint ptr addrspace(1) %e to i64
  %e.generic = inttoptr i64 %e.bits to ptr addrspace(4)
  %e.at = getelementptr inbounds float, ptr addrspace(4) %e.generic, i32 %i
  %e.value = load float, ptr addrspace(4) %e.at
  %f.bits = ptrtoint ptr addrspace(1) %f to i64
  %f.generic = inttoptr i64 %f.bits to ptr addrspace(4)
  %f.at = getelementptr inbounds float, ptr addrspace(4) %f.generic, i32 %i
  %f.value = load float, ptr addrspace(4) %f.at
  %g.bits = ptrtoint ptr addrspace(1) %g to i64
  %g.generic = inttoptr i64 %g.bits to ptr addrspace(4)
  %g.at = getelementptr inbounds float, ptr addrspace(4) %g.generic, i32 %i
  %g.value = load float, ptr addrspace(4) %g.at
  %to.b = fadd float %a.value, %b.value
  %to.c = fadd float %to.b, %c.value
  %to.d = fadd float %to.c, %d.value
  %to.e = fadd float %to.d, %e.value
  %to.f = fadd float %to.e, %f.value
  %to.g = fadd float %to.f, %g.value
  store float %to.g, ptr addrspace(4) %out.at
  ret void
}

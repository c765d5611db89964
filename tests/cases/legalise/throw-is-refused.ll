; REFUSED: cannot unwind
; REFUSED: __cxa_throw
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare void @__cxa_throw(ptr, ptr, ptr) noreturn

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @__cxa_throw(ptr null, ptr null, ptr null)
  unreachable
}

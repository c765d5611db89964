; TARGETS: opencl1.2
; REFUSED: the GenericPointer capability, which opencl1.2 does not have
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare spir_func void @elsewhere(ptr addrspace(4))

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %any = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  call spir_func void @elsewhere(ptr addrspace(4) %any)
  ret void
}

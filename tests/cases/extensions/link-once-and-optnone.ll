; TARGETS: opencl
; FLAGS: --with SPV_KHR_linkonce_odr,SPV_EXT_optnone
; ASM-COUNT: 3 LinkOnceODR
; ASM: OpFunction...OptNoneEXT
target triple = "spir64-unknown-unknown"

@count = linkonce_odr addrspace(1) global i32 1
@limit = linkonce_odr addrspace(1) constant i32 9

define linkonce_odr spir_func void @reset() noinline optnone {
  %limit = load i32, ptr addrspace(1) @limit
  store i32 %limit, ptr addrspace(1) @count
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call spir_func void @reset()
  ret void
}

!spirv.Source = !{!0}
!0 = !{i32 4, i32 100000}

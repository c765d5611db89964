; TARGETS: opencl
; FLAGS: --with SPV_INTEL_global_variable_host_access
; ASM: HostAccessINTEL WriteINTEL "total"
target triple = "spir64-unknown-unknown"

@total = addrspace(1) global i32 0, !spirv.Decorations !0

!0 = !{!1}
!1 = !{i32 6147, i32 2, !"total"}

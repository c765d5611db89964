; The IR can be checked after any pass of a whole compile, with and without the optimiser.
; TARGETS: vulkan
; FLAGS:
; FLAGS: -O0
; AFTER: built-ins native<core, ControlBarrier, meeting>
; AFTER: lower-pointers chain
; EXPECT: 1
target triple = "spir64"

declare void @_Z7barrierj(i32)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load i32, ptr addrspace(1) %in
  call void @_Z7barrierj(i32 3)
  store i32 %x, ptr addrspace(1) %out
  ret void
}

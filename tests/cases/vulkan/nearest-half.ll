; A half is the nearest one. The double is just past a tie, which it would land on if it became a float first.
; TARGETS: vulkan
; RUN: test
; ARG: buffer 0 0
; EXPECT: 0xbc023c01 0x3c013c01
; ARG: buffer 0x3f801fff 0xbf803000 0x00000001 0x3ff00200
; ASM-NOT: OpFConvert
; ASM-NOT: OpCapability Int16
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %floats = load <2 x float>, ptr addrspace(1) %in
  %halves = fptrunc <2 x float> %floats to <2 x half>
  store <2 x half> %halves, ptr addrspace(1) %out
  %from = getelementptr double, ptr addrspace(1) %in, i32 1
  %double = load double, ptr addrspace(1) %from
  %half = fptrunc double %double to half
  %one = insertelement <2 x half> poison, half %half, i32 0
  %both = shufflevector <2 x half> %one, <2 x half> poison, <2 x i32> zeroinitializer
  %to = getelementptr <2 x half>, ptr addrspace(1) %out, i32 1
  store <2 x half> %both, ptr addrspace(1) %to
  ret void
}

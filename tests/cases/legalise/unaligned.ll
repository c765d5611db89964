; An access that is less aligned than its type.
; EXPECT: 0x2000000 0x3000000
; ASM-NOT[opencl]: OpLoad ... Aligned 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %odd = getelementptr i8, ptr addrspace(1) %in, i64 3
  %v = load <2 x i32>, ptr addrspace(1) %odd, align 1
  %to = getelementptr i8, ptr addrspace(1) %out, i64 2
  store <2 x i32> %v, ptr addrspace(1) %to, align 2
  ret void
}

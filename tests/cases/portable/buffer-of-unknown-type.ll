; The stores overlap from one step to the next, so no type fits. The words that stand in say nothing of the elements.
; TARGETS: vulkan
; REFLECTION-NOT: "element"
; ARG: buffer f32 0*6
; EXPECT: 1 2 3 4 5 6
; ARG: value u32 0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %index) {
  %bytes = shl i32 %index, 3
  %pair = getelementptr i8, ptr addrspace(1) %out, i32 %bytes
  store <2 x float> <float 1.0, float 2.0>, ptr addrspace(1) %pair, align 4
  %rest = getelementptr i8, ptr addrspace(1) %pair, i32 8
  store <4 x float> <float 3.0, float 4.0, float 5.0, float 6.0>, ptr addrspace(1) %rest, align 4
  ret void
}

; A byte offset that is a product is never divided again.
; TARGETS: vulkan
; EXPECT: 0 0 6
; ASM-NOT: OpShiftRight
; ASM-NOT: OpUDiv
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %twenty = mul nsw i32 %one, 20
  %long = sext i32 %twenty to i64
  %from = getelementptr i8, ptr addrspace(1) %in, i64 %long
  %value = load i32, ptr addrspace(1) %from
  %index = zext i32 %one to i64
  %eight = shl i64 %index, 3
  %to = getelementptr i8, ptr addrspace(1) %out, i64 %eight
  store i32 %value, ptr addrspace(1) %to
  ret void
}

; A byte's offset is unsigned, so its word's index comes from a logical shift.
; TARGETS: vulkan
; FLAGS: --without storageBuffer8BitAccess
; RUN: test
; ARG: buffer 0 0
; EXPECT: 0x700 1
; ARG: value u64 2
; ASM: OpShiftRightLogical
; ASM-NOT: OpShiftRightArithmetic
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, i64 %at) {
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 1, ptr addrspace(1) %second
  %after = getelementptr i8, ptr addrspace(1) %out, i64 %at
  %byte = getelementptr i8, ptr addrspace(1) %after, i64 -1
  store i8 7, ptr addrspace(1) %byte
  ret void
}

; TARGETS: vulkan
; FLAGS: --feature physical-storage-buffer
; ASM: OpMemoryModel PhysicalStorageBuffer64
; ASM: Aligned 4
; ASM-NOT: Int64
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %written = load ptr addrspace(1), ptr addrspace(1) %in
  %next = getelementptr i8, ptr addrspace(1) %written, i64 12
  %value = load { i32, float }, ptr addrspace(1) %next, align 4
  store { i32, float } %value, ptr addrspace(1) %out
  %old = atomicrmw add ptr addrspace(1) %written, i32 1 monotonic
  ret void
}

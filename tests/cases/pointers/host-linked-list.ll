; A pointer that is read through a device address is a device address too.
; TARGETS: vulkan
; FLAGS: --feature physical-storage-buffer
; ASM: Aligned 8
; ASM: Aligned 4
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %first = load ptr addrspace(1), ptr addrspace(1) %in, align 8
  %second = load ptr addrspace(1), ptr addrspace(1) %first, align 8
  %payload = getelementptr i8, ptr addrspace(1) %second, i64 8
  %value = load i32, ptr addrspace(1) %payload, align 4
  store i32 %value, ptr addrspace(1) %out, align 4
  ret void
}

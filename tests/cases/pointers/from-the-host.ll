; A pointer that the host wrote is a device address, which needs its feature.
; TARGETS: vulkan
; REFUSED: device address
; REFUSED: %value = load i32
; REFUSED: --feature physical-storage-buffer
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %written = load ptr addrspace(1), ptr addrspace(1) %in
  %value = load i32, ptr addrspace(1) %written
  store i32 %value, ptr addrspace(1) %out
  ret void
}

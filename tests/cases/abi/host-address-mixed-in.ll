; The result may be an address in `%in`, or one that the host supplied. Only its bits can tell.
; TARGETS: vulkan
; RUN:
; ARG: buffer 0
; EXPECT: 8
; ARG: buffer 7 8
; ARG: value u64 4
; RUN:
; ARG: buffer 0
; ARG: buffer 7 8
; ARG: value u64 0x7f1200000000
; PANICS: --feature physical-storage-buffer
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %given) {
  %own = ptrtoint ptr addrspace(1) %in to i64
  %mixed = xor i64 %own, %given
  %pointer = inttoptr i64 %mixed to ptr addrspace(1)
  %value = load i32, ptr addrspace(1) %pointer
  store i32 %value, ptr addrspace(1) %out
  ret void
}

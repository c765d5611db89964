; The sum may be an address in `%in`, or one that the host supplied.
; TARGETS: vulkan
; WARNING: this pointer is made from bits that the host may have had a part in
; WARNING: --feature physical-storage-buffer
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %given) {
  %own = ptrtoint ptr addrspace(1) %in to i64
  %mixed = xor i64 %own, %given
  %pointer = inttoptr i64 %mixed to ptr addrspace(1)
  %value = load i32, ptr addrspace(1) %pointer
  store i32 %value, ptr addrspace(1) %out
  ret void
}

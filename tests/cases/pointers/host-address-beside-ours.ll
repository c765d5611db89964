; That one of our addresses has been an integer does not make the host's integer one of ours.
; TARGETS: vulkan
; REFUSED: device address
; REFUSED: store i32 7
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out, i64 %address) {
  %bits = ptrtoint ptr addrspace(1) %out to i64
  %misalignment = and i64 %bits, 3
  %sum = add i64 %address, %misalignment
  %pointer = inttoptr i64 %sum to ptr addrspace(1)
  store i32 7, ptr addrspace(1) %pointer
  ret void
}

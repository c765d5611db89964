; The pointer may be another module's, so a switch over this one's functions would call the wrong one.
; TARGETS: opencl
; REFUSED: through a pointer from outside the module
target triple = "spir64-unknown-unknown"

declare spir_func ptr @handler()

define internal spir_func void @usual() {
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %theirs = call spir_func ptr @handler()
  %is_missing = icmp eq ptr %theirs, null
  %chosen = select i1 %is_missing, ptr @usual, ptr %theirs
  call spir_func void %chosen()
  ret void
}

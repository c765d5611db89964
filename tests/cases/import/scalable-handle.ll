; LLVM would end the process if it were asked for this type's size.
; REFUSED: scalable vectors
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out) {
  %count = load target("aarch64.svcount"), ptr addrspace(1) %out
  ret void
}

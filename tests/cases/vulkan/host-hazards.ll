; What depends on how the host binds its buffers is warned about, once for each kind.
; TARGETS: vulkan
; WARNING: different buffers
; WARNING: %below = icmp ult
; WARNING: for null
; WARNING: outlives the launch
; WARNING-COUNT: 1 different buffers
; VALID:
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %links) {
  %below = icmp ult ptr addrspace(1) %out, %in
  %same = icmp eq ptr addrspace(1) %out, %in
  %missing = icmp eq ptr addrspace(1) %in, null
  %either = or i1 %below, %same
  %any = or i1 %either, %missing
  %flag = zext i1 %any to i32
  store i32 %flag, ptr addrspace(1) %out
  store ptr addrspace(1) %in, ptr addrspace(1) %links
  ret void
}

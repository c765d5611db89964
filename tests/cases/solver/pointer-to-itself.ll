; Only a struct can be recursive, so a pointer that points to its own type gets one.
; TARGETS: opencl
; INFER: %s1 = { %s1* }
; INFER: %self %s1**
; EXPECT: 1
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %self = alloca ptr
  store ptr %self, ptr %self
  %once = load volatile ptr, ptr %self
  %twice = load volatile ptr, ptr %once
  %same = icmp eq ptr %twice, %self
  %flag = zext i1 %same to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}

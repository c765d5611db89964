; With the feature, a choice between buffers of one element type is a real pointer, and needs no switch.
; TARGETS: vulkan
; FLAGS: --feature variable-pointers
; ASM: OpCapability VariablePointers
; ASM: OpPtrAccessChain
; ASM-NOT: OpBranchConditional
; EXPECT: 3
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %yes = icmp eq i32 %one, 1
  %in.1 = getelementptr i32, ptr addrspace(1) %in, i32 1
  %p = select i1 %yes, ptr addrspace(1) %in.1, ptr addrspace(1) %out
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %one
  %value = load i32, ptr addrspace(1) %q
  store i32 %value, ptr addrspace(1) %out
  ret void
}

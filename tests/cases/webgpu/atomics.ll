; An object that atomics reach is an array of words, and is never loaded whole.
; TARGETS: webgpu
; EXPECT: 1 12 3 9
target triple = "spirv64-unknown-unknown"
@pair = internal addrspace(3) global [2 x i32] undef
@lanes = internal addrspace(3) global <2 x i32> undef

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %first = load [2 x i32], ptr addrspace(1) %in
  store [2 x i32] %first, ptr addrspace(3) @pair
  %a = atomicrmw add ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @pair, i32 1), i32 10 monotonic
  %pair = load [2 x i32], ptr addrspace(3) @pair
  store [2 x i32] %pair, ptr addrspace(1) %out
  store <2 x i32> <i32 3, i32 8>, ptr addrspace(3) @lanes
  %one = load atomic i32, ptr addrspace(1) %in monotonic, align 4
  %b = atomicrmw add ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @lanes, i32 1), i32 %one monotonic
  %lanes = load <2 x i32>, ptr addrspace(3) @lanes
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 2
  store <2 x i32> %lanes, ptr addrspace(1) %rest
  ret void
}

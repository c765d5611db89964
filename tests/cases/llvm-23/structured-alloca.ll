; EXPECT: 2 1065353216
target triple = "spir64-unknown-unknown"

%Pair = type { float, [4 x i32] }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = call elementtype(%Pair) ptr @llvm.structured.alloca.p0()
  %index = load i32, ptr addrspace(1) %in
  %chosen = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Pair) %pair, i32 1, i32 %index)
  store i32 2, ptr %chosen
  %second = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Pair) %pair, i32 1, i32 1)
  %seen = load i32, ptr %second
  store i32 %seen, ptr addrspace(1) %out
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  %old = atomicrmw fmaximumnum ptr addrspace(1) %next, float f0x3F800000 monotonic
  ret void
}

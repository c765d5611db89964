; OpenCL 1.2 has only relaxed atomics and sequential fences, and Vulkan has no sequential order. Neither has atomics on
; private memory.
; TARGETS: opencl1.2 opencl vulkan
; EXPECT: 5 1 6
; ASM-COUNT: 1 OpAtomicStore
; ASM-NOT: OpAtomicIAdd
; ASM-COUNT[opencl1.2]: 4 OpMemoryBarrier
; ASM[vulkan]: OpAtomicStore
; ASM[vulkan]: OpMemoryBarrier
; ASM[vulkan]: OpAtomicLoad
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store atomic i32 5, ptr addrspace(1) %out seq_cst, align 4
  %one = load atomic i32, ptr addrspace(1) %in seq_cst, align 4
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %one, ptr addrspace(1) %at1
  %cells = alloca [2 x i32]
  store [2 x i32] [i32 3, i32 4], ptr %cells
  %cell = getelementptr i32, ptr %cells, i32 %one
  %old = atomicrmw add ptr %cell, i32 2 monotonic
  %new = load i32, ptr %cell
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %new, ptr addrspace(1) %at2
  ret void
}

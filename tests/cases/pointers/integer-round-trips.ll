; Pointers that pass through an integer unchanged, as HIP's arguments do, keep their objects: no access has to choose.
; EXPECT: 42
; ASM-NOT: OpConvertUToPtr
; ASM-NOT: OpSwitch
; ASM-COUNT[vulkan]: 2 OpLoad
; ASM-COUNT[vulkan]: 1 OpStore
target triple = "spirv64-unknown-unknown"

@table = internal addrspace(1) constant [2 x i32] [i32 40, i32 50]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %out.bits = ptrtoint ptr addrspace(1) %out to i64
  %out.same = inttoptr i64 %out.bits to ptr addrspace(1)
  %in.bits = ptrtoint ptr addrspace(1) %in to i64
  %in.generic = inttoptr i64 %in.bits to ptr addrspace(4)
  %second = getelementptr inbounds i32, ptr addrspace(4) %in.generic, i64 1
  %two = load i32, ptr addrspace(4) %second
  %forty = load i32, ptr addrspace(4) inttoptr (i64 ptrtoint (ptr addrspace(1) @table to i64) to ptr addrspace(4))
  %sum = add i32 %two, %forty
  store i32 %sum, ptr addrspace(1) %out.same
  ret void
}

; A buffer that is stepped through and never accessed still gets a layout that Vulkan allows.
; EXPECT: 15
target triple = "spirv64-unknown-unknown"

%record = type <{ i8, i32 }>

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %fourth = getelementptr %record, ptr addrspace(1) %in, i64 3
  %from = ptrtoint ptr addrspace(1) %in to i64
  %to = ptrtoint ptr addrspace(1) %fourth to i64
  %bytes = sub i64 %to, %from
  %low = trunc i64 %bytes to i32
  store i32 %low, ptr addrspace(1) %out
  ret void
}

; An index may run from one array into the next member or the next row, which a typed chain alone would not follow.
; LOWERED[vulkan]: %pair of @test [4 x i32] flat: its own type does not fit `%a = load i32, ptr %spill`
; LOWERED[vulkan]: %grid of @test [6 x i32]
; EXPECT: 13 25
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = alloca { [2 x i32], [2 x i32] }
  %grid = alloca [2 x [3 x i32]]
  store { [2 x i32], [2 x i32] } { [2 x i32] [i32 10, i32 11], [2 x i32] [i32 12, i32 13] }, ptr %pair
  store [2 x [3 x i32]] [[3 x i32] [i32 20, i32 21, i32 22], [3 x i32] [i32 23, i32 24, i32 25]], ptr %grid
  %in.2 = getelementptr i32, ptr addrspace(1) %in, i64 2
  %three = load i32, ptr addrspace(1) %in.2
  %five = add i32 %three, 2
  %spill = getelementptr [2 x i32], ptr %pair, i32 0, i32 %three
  %wrap = getelementptr [2 x [3 x i32]], ptr %grid, i32 0, i32 0, i32 %five
  %a = load i32, ptr %spill
  %b = load i32, ptr %wrap
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %a, ptr addrspace(1) %out
  store i32 %b, ptr addrspace(1) %out.1
  ret void
}

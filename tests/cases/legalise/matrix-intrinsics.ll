; A is the words 1 to 6 as 2 rows of 3, in column-major order. A times its transpose is stored with a stride of 3.
; EXPECT: 35 44 0 44 56 0 1 3 5 2 4 6
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %words = load <6 x i32>, ptr addrspace(1) %in, align 4
  %two = extractelement <6 x i32> %words, i32 1
  %source = alloca <6 x i32>
  store <6 x i32> %words, ptr %source
  %a = call <6 x i32> @llvm.matrix.column.major.load(ptr %source, i32 %two, i1 false, i32 2, i32 3)
  %transposed = call <6 x i32> @llvm.matrix.transpose(<6 x i32> %a, i32 2, i32 3)
  %product = call <4 x i32> @llvm.matrix.multiply(<6 x i32> %a, <6 x i32> %transposed, i32 2, i32 3, i32 2)
  %result = alloca <6 x i32>
  store <6 x i32> zeroinitializer, ptr %result
  call void @llvm.matrix.column.major.store(<4 x i32> %product, ptr %result, i64 3, i1 false, i32 2, i32 2)
  %spaced = load <6 x i32>, ptr %result
  store <6 x i32> %spaced, ptr addrspace(1) %out, align 4
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 6
  store <6 x i32> %transposed, ptr addrspace(1) %rest, align 4
  ret void
}

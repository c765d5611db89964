; A copy through a variable keeps the bytes in its type's padding.
; EXPECT: 1 2 3 4
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %holes = alloca { i8, i32, i16, i32 }
  call void @llvm.memcpy.p0.p1.i64(ptr align 4 %holes, ptr addrspace(1) align 4 %in, i64 16, i1 true)
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 4 %out, ptr align 4 %holes, i64 16, i1 true)
  ret void
}

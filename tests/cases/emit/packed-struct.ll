; A packed struct keeps its offsets, as its bytes show.
; EXPECT: 775
; ASM[opencl]: CPacked
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%record = type <{ i8, i32 }>

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %a = load i32, ptr addrspace(1) %a.at
  %r = alloca %record, align 4
  %word = getelementptr %record, ptr %r, i32 0, i32 1
  store i8 7, ptr %r
  store i32 %a, ptr %word, align 1
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr %r, i64 5, i1 false)
  ret void
}

; Byte offsets alone give a struct, whose size is the stride that it is indexed by.
; INFER: = { float, i32 } 16 bytes, members at 0, 4
; INFER[opencl]: @test(%s1 addrspace(1)* %out, %s2 addrspace(1)* %in)
; INFER[vulkan]: @test(i32 addrspace(1)* %out, %s1 addrspace(1)* %in)
; INFER: %id i32 addrspace(1)*
; INFER: 0 casts, 0 fallbacks
; WHY: test in i32 at byte 4 + 16i
; ASM-NOT[vulkan]: OpTypeInt 8
; EXPECT: 1 2 5 6
target triple = "spirv64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = phi ptr addrspace(1) [ %out, %entry ], [ %to.next, %loop ]
  %bytes = shl i64 %i, 4
  %item = getelementptr i8, ptr addrspace(1) %in, i64 %bytes
  %id = getelementptr i8, ptr addrspace(1) %item, i64 4
  %weight = load float, ptr addrspace(1) %item
  %bits = bitcast float %weight to i32
  %number = load i32, ptr addrspace(1) %id
  %to.1 = getelementptr i8, ptr addrspace(1) %to, i64 4
  store i32 %bits, ptr addrspace(1) %to
  store i32 %number, ptr addrspace(1) %to.1
  %to.next = getelementptr i8, ptr addrspace(1) %to, i64 8
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %end, label %loop
end:
  ret void
}

; Neither a load nor a store may move past an access that overlaps it, though its neighbours make a vector.
; TARGETS: vulkan
; ARG: buffer 1 2 3 4 5 6 0 0
; EXPECT: 1 9 1 9 7 6 7 7
; ARG: value 1
; ARG: value 4
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %p, i32 %one, i32 %four) {
  %at.one = getelementptr i32, ptr addrspace(1) %p, i32 %one
  %at.four = getelementptr i32, ptr addrspace(1) %p, i32 %four
  %p1 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %p2 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %p3 = getelementptr i8, ptr addrspace(1) %p, i64 12
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 16
  %p5 = getelementptr i8, ptr addrspace(1) %p, i64 20
  %p6 = getelementptr i8, ptr addrspace(1) %p, i64 24
  %p7 = getelementptr i8, ptr addrspace(1) %p, i64 28
  %x = load i32, ptr addrspace(1) %p, align 8
  store i32 9, ptr addrspace(1) %at.one
  %y = load i32, ptr addrspace(1) %p1
  store i32 %y, ptr addrspace(1) %p3
  store i32 %x, ptr addrspace(1) %p2, align 8
  store i32 7, ptr addrspace(1) %p4, align 8
  %seen = load i32, ptr addrspace(1) %at.four
  store i32 6, ptr addrspace(1) %p5
  store i32 %seen, ptr addrspace(1) %p6, align 8
  store i32 %seen, ptr addrspace(1) %p7
  ret void
}

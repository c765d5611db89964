; A copy that is passed by value is as aligned as its attribute says, and not only as its type is.
; TARGETS: opencl intel
; ASM: Alignment 64
; EXPECT: 0
target triple = "spir64-unknown-unknown"

define spir_func i32 @misalignment(ptr byval([4 x i8]) align 64 %copy) noinline {
  %address = ptrtoint ptr %copy to i32
  %low = and i32 %address, 63
  ret i32 %low
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %bytes = alloca [4 x i8], align 64
  store i32 0, ptr %bytes
  %low = call spir_func i32 @misalignment(ptr byval([4 x i8]) align 64 %bytes)
  store i32 %low, ptr addrspace(1) %out
  ret void
}

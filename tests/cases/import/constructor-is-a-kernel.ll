; C++ for OpenCL makes a constructor a kernel. It has run already, so it stays, empty, for a host that launches it.
; ASM: "start"
; ASM-NOT: OpIAdd
; EXPECT: 6
target triple = "spir64"

@count = addrspace(1) global i32 5
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal spir_kernel void @start() {
  %old = load i32, ptr addrspace(1) @count
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) @count
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %count = load i32, ptr addrspace(1) @count
  store i32 %count, ptr addrspace(1) %out
  ret void
}

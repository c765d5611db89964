; The interpreter lacks this intrinsic, so the device runs that constructor, once, and then the one that depends on it.
; The first is a kernel, and calls a function that the module exports.
; WARNING-NOT: constructor
; RUN: test global=8 local=4
; EXPECT: 130
; RUN: test global=8 local=4
; EXPECT: 130
target triple = "spir64"

@seed = addrspace(1) global i8 100
@derived = addrspace(1) global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @sow, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @derive, ptr null }
]

define spir_func i8 @read_seed() {
  %seed = load i8, ptr addrspace(1) @seed
  ret i8 %seed
}

define internal spir_kernel void @sow() {
  %old = call spir_func i8 @read_seed()
  %new = call i8 @llvm.sadd.sat.i8(i8 %old, i8 50)
  store i8 %new, ptr addrspace(1) @seed
  ret void
}

define internal spir_func void @derive() {
  %seed = load i8, ptr addrspace(1) @seed
  %word = zext i8 %seed to i32
  %old = load i32, ptr addrspace(1) @derived
  %sum = add i32 %old, %word
  %new = add i32 %sum, 3
  store i32 %new, ptr addrspace(1) @derived
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) @derived
  store i32 %value, ptr addrspace(1) %out
  ret void
}

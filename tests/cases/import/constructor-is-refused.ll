; One invocation would run it, and could fill only its own workgroup's variable.
; FLAGS: --entry test
; REFUSED: a global constructor uses @tile, which invocations do not all share
; REFUSED: @fill cannot be run at compile time, because it accesses @tile, whose value is not known
target triple = "x86_64-linux-gnu"

@tile = internal addrspace(3) global i32 undef
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @fill, ptr null }]

define internal void @fill() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

define void @test(ptr %out, ptr %in) {
  %value = load i32, ptr addrspace(3) @tile
  store i32 %value, ptr %out
  ret void
}

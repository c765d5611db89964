; A byte type holds the bits of a number or of a pointer.
; EXPECT: 1 7 1069547520 3
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca b64
  %bits = bitcast ptr addrspace(1) %in to b64
  store b64 %bits, ptr %slot
  %copy = load b64, ptr %slot
  %same = bitcast b64 %copy to ptr addrspace(1)
  %word = load b32, ptr addrspace(1) %same
  store b32 %word, ptr addrspace(1) %out
  %second = getelementptr b32, ptr addrspace(1) %out, i64 1
  store b32 7, ptr addrspace(1) %second
  %third = getelementptr b32, ptr addrspace(1) %out, i64 2
  store float f0x3FC00000, ptr addrspace(1) %third
  %fourth = getelementptr b32, ptr addrspace(1) %out, i64 3
  store <4 x b8> <b8 3, b8 0, b8 0, b8 0>, ptr addrspace(1) %fourth
  ret void
}

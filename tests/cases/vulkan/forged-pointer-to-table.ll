; An address made from an integer might be in `in` too, but that makes no host pointer of what it holds.
; Adding 0 keeps import from seeing through the integer.
; EXPECT: 0 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %exposed = ptrtoint ptr addrspace(1) %in to i64
  %low = trunc i64 %exposed to i32
  %aligned = and i32 %low, 3
  %table = alloca ptr addrspace(1)
  store ptr addrspace(1) %in, ptr %table
  %address = ptrtoint ptr %table to i64
  %number = add i64 %address, 0
  %forged = inttoptr i64 %number to ptr
  %at = load ptr addrspace(1), ptr %forged
  %got = load i32, ptr addrspace(1) %at
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %aligned, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %got, ptr addrspace(1) %out.1, align 4
  ret void
}

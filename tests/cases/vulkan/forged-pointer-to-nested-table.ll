; The forged address might be `direct`, which holds `in`. What is read or written through it is as much a guess as
; the address itself, so `in` is not taken for a table of host pointers.
; Adding 0 keeps import from seeing through the integer.
; EXPECT: 1 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %direct = alloca ptr addrspace(1)
  %inner = alloca ptr addrspace(1)
  %outer = alloca ptr
  store ptr addrspace(1) %in, ptr %direct
  store ptr addrspace(1) %in, ptr %inner
  store ptr %inner, ptr %outer

  %outer.address = ptrtoint ptr %outer to i64
  %outer.number = add i64 %outer.address, 0
  %outer.forged = inttoptr i64 %outer.number to ptr
  %table = load ptr, ptr %outer.forged
  %at = load ptr addrspace(1), ptr %table
  %first = load i32, ptr addrspace(1) %at
  store i32 %first, ptr addrspace(1) %out

  %direct.address = ptrtoint ptr %direct to i64
  %direct.number = add i64 %direct.address, 0
  %direct.forged = inttoptr i64 %direct.number to ptr
  store ptr addrspace(1) %in, ptr %direct.forged
  %table.again = load volatile ptr, ptr %outer
  %at.again = load ptr addrspace(1), ptr %table.again
  %second = load i32, ptr addrspace(1) %at.again
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %second, ptr addrspace(1) %out.1
  ret void
}

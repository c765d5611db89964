; Carries, shifts, products and division across words.
; EXPECT: 0x3348aeb3 0xe9a9387 0x73348aeb 0xffe9a938 0xf67598d0 0xfffffffd 0xdbedbe98 0xbc9759e1 1 0
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 9
  %a = load i32, ptr addrspace(1) %a.at
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 36
  %b = load i32, ptr addrspace(1) %b.at
  %x = zext i32 %a to i130
  %n = zext i32 %b to i130
  %neg = sub i130 3, %x
  %square = mul i130 %neg, 123456789012345678901234567
  %moved = shl i130 %square, %n
  %back = ashr i130 %square, %n
  %q = sdiv i130 %square, 98765432109876543
  %r = urem i130 %moved, 1000000007000000009000
  %lt = icmp slt i130 %square, %x
  %high = lshr i130 %moved, 70
  %r0 = trunc i130 %high to i64
  %r1 = trunc i130 %back to i64
  %r2 = trunc i130 %q to i64
  %r3 = trunc i130 %r to i64
  %r4 = zext i1 %lt to i64
  %out.0 = getelementptr i64, ptr addrspace(1) %out, i64 0
  store i64 %r0, ptr addrspace(1) %out.0, align 8
  %out.1 = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 %r1, ptr addrspace(1) %out.1, align 8
  %out.2 = getelementptr i64, ptr addrspace(1) %out, i64 2
  store i64 %r2, ptr addrspace(1) %out.2, align 8
  %out.3 = getelementptr i64, ptr addrspace(1) %out, i64 3
  store i64 %r3, ptr addrspace(1) %out.3, align 8
  %out.4 = getelementptr i64, ptr addrspace(1) %out, i64 4
  store i64 %r4, ptr addrspace(1) %out.4, align 8
  ret void
}

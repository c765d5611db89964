; The spare bits of an odd integer do not reach the operations that would read them.
; EXPECT: 3 2 29 1 0xfffff 0xc1100000
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %a = load i32, ptr addrspace(1) %a.at
  %x = trunc i32 %a to i5
  %big = mul i5 %x, 11
  %q = sdiv i5 %big, -3
  %r = urem i5 %big, 7
  %s = ashr i5 %big, 2
  %lt = icmp slt i5 %big, 0
  %wide = sext i5 %big to i40
  %top = lshr i40 %wide, 20
  %f = sitofp i5 %big to float
  %q32 = sext i5 %q to i32
  %r32 = zext i5 %r to i32
  %s32 = zext i5 %s to i32
  %lt32 = zext i1 %lt to i32
  %top32 = trunc i40 %top to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %q32, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r32, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %s32, ptr addrspace(1) %out.2, align 4
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %lt32, ptr addrspace(1) %out.3, align 4
  %out.4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %top32, ptr addrspace(1) %out.4, align 4
  %out.5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store float %f, ptr addrspace(1) %out.5, align 4
  ret void
}

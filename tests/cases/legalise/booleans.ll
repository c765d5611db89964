; Booleans in memory, in arithmetic, and as the lanes of a mask.
; EXPECT: 5 0xffffffff 0xbf800000
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %a = load i32, ptr addrspace(1) %a.at
  %slot = alloca { i1, <3 x i1> }
  %three = load <3 x i32>, ptr addrspace(1) %in
  %mask = trunc <3 x i32> %three to <3 x i1>
  %t = trunc i32 %a to i1
  %half = insertvalue { i1, <3 x i1> } poison, i1 %t, 0
  %pair = insertvalue { i1, <3 x i1> } %half, <3 x i1> %mask, 1
  store volatile { i1, <3 x i1> } %pair, ptr %slot
  %again = load volatile { i1, <3 x i1> }, ptr %slot
  %lanes = extractvalue { i1, <3 x i1> } %again, 1
  %bits = bitcast <3 x i1> %lanes to i3
  %flag = extractvalue { i1, <3 x i1> } %again, 0
  %sum = add i1 %flag, true
  %less = icmp slt i1 %flag, %sum
  %w = zext i3 %bits to i32
  %s = sext i1 %less to i32
  %f = sitofp i1 %flag to float
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %w, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %s, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %f, ptr addrspace(1) %out.2, align 4
  ret void
}

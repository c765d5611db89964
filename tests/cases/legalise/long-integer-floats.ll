; A tie that only a far lower bit breaks rounds upwards.
; EXPECT: 0x78800001 0xf8800001 0xfefffffe 4
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %a = load i32, ptr addrspace(1) %a.at
  %one = zext i32 %a to i128
  %tie = shl i128 16777217, 90
  %above = or i128 %tie, %one
  %up = uitofp i128 %above to float
  %negative = sub i128 0, %above
  %down = sitofp i128 %negative to float
  %whole = fptosi float %down to i128
  %high = ashr i128 %whole, 90
  %back = trunc i128 %high to i32
  %part = fmul float %up, 0x38F0000000000000
  %small = fptoui float %part to i128
  %low = trunc i128 %small to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %up, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %down, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %back, ptr addrspace(1) %out.2, align 4
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %low, ptr addrspace(1) %out.3, align 4
  ret void
}

; Counts, reversals and funnel shifts at odd widths.
; EXPECT: 7 1664 3124 42 50 0x2c000000
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 43
  %a = load i32, ptr addrspace(1) %a.at
  %x = trunc i32 %a to i13
  %w = zext i32 %a to i96
  %far = shl i96 %w, 40
  %lz = call i13 @llvm.ctlz(i13 %x, i1 false)
  %rev = call i13 @llvm.bitreverse(i13 %x)
  %rot = call i13 @llvm.fshr(i13 %x, i13 %rev, i13 %x)
  %tz = call i96 @llvm.cttz(i96 %far, i1 false)
  %wlz = call i96 @llvm.ctlz(i96 %far, i1 false)
  %swapped = call i96 @llvm.bswap(i96 %w)
  %top = lshr i96 %swapped, 64
  %r0 = zext i13 %lz to i32
  %r1 = zext i13 %rev to i32
  %r2 = zext i13 %rot to i32
  %r3 = trunc i96 %tz to i32
  %r4 = trunc i96 %wlz to i32
  %r5 = trunc i96 %top to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %r2, ptr addrspace(1) %out.2, align 4
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %out.3, align 4
  %out.4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %r4, ptr addrspace(1) %out.4, align 4
  %out.5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %r5, ptr addrspace(1) %out.5, align 4
  ret void
}

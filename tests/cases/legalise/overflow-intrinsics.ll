; Overflow, saturation, fixed point and three-way comparison.
; EXPECT: 1 0 0x80000000 0 0x7fffffff 0x80000000 0xffffffff
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 39
  %a = load i32, ptr addrspace(1) %a.at
  %big = mul i32 %a, 40000000
  %m = call { i32, i1 } @llvm.smul.with.overflow(i32 %big, i32 2)
  %signed = extractvalue { i32, i1 } %m, 1
  %u = call { i32, i1 } @llvm.umul.with.overflow(i32 %big, i32 2)
  %unsigned = extractvalue { i32, i1 } %u, 1
  %r0 = zext i1 %signed to i32
  %r1 = zext i1 %unsigned to i32
  %r2 = call i32 @llvm.ssub.sat(i32 -2000000000, i32 %big)
  %r3 = call i32 @llvm.usub.sat(i32 %a, i32 %big)
  %r4 = call i32 @llvm.sshl.sat(i32 %big, i32 1)
  %r5 = call i32 @llvm.smul.fix.sat(i32 %big, i32 -1024, i32 8)
  %r6 = call i32 @llvm.scmp.i32.i32(i32 %r2, i32 %a)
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
  %out.6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %r6, ptr addrspace(1) %out.6, align 4
  ret void
}

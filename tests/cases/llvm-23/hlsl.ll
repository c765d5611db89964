; TARGETS: vulkan
; RUN: test global=4 local=4
; ARG: buffer 0*16
; EXPECT: 6 6 24 0 7 4 3 3 2 1 0x40003c00 4 9 0 1
; ARG: buffer 1..5
target triple = "spir64-unknown-unknown"

declare i32 @llvm.spv.wave.prefix.sum.i32(i32)
declare i32 @llvm.spv.wave.prefix.product.i32(i32)
declare i32 @llvm.spv.wave.product.i32(i32)
declare i32 @llvm.spv.wave.reduce.and.i32(i32)
declare i32 @llvm.spv.wave.reduce.or.i32(i32)
declare i32 @llvm.spv.wave.reduce.xor.i32(i32)
declare i32 @llvm.spv.subgroup.prefix.bit.count(i1)
declare i32 @llvm.spv.quad.read.across.x.i32(i32)
declare i32 @llvm.spv.quad.read.across.y.i32(i32)
declare i32 @llvm.spv.quad.read.across.diagonal.i32(i32)
declare i32 @llvm.spv.packhalf2x16.i32.v2f32(<2 x float>)
declare i32 @llvm.spv.interlocked.add.i32.p1(ptr addrspace(1), i32)
declare i32 @llvm.spv.interlocked.or.i32.p1(ptr addrspace(1), i32)
declare i1 @llvm.spv.wave.all.equal.i32(i32)
declare i1 @llvm.spv.isfinite.f32(float)
declare void @llvm.spv.all.memory.barrier.with.group.sync()
declare void @llvm.spv.device.memory.barrier()
declare spir_func i64 @_Z12get_local_idj(i32)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %v = load i32, ptr addrspace(1) %own
  call void @llvm.spv.device.memory.barrier()
  call void @llvm.spv.all.memory.barrier.with.group.sync()
  %r0 = call i32 @llvm.spv.wave.prefix.sum.i32(i32 %v)
  %r1 = call i32 @llvm.spv.wave.prefix.product.i32(i32 %v)
  %r2 = call i32 @llvm.spv.wave.product.i32(i32 %v)
  %r3 = call i32 @llvm.spv.wave.reduce.and.i32(i32 %v)
  %r4 = call i32 @llvm.spv.wave.reduce.or.i32(i32 %v)
  %r5 = call i32 @llvm.spv.wave.reduce.xor.i32(i32 %v)
  %r6 = call i32 @llvm.spv.subgroup.prefix.bit.count(i1 true)
  %r7 = call i32 @llvm.spv.quad.read.across.x.i32(i32 %v)
  %r8 = call i32 @llvm.spv.quad.read.across.y.i32(i32 %v)
  %r9 = call i32 @llvm.spv.quad.read.across.diagonal.i32(i32 %v)
  %r10 = call i32 @llvm.spv.packhalf2x16.i32.v2f32(<2 x float> <float 1.0, float 2.0>)
  %r11 = call i32 @llvm.spv.interlocked.add.i32.p1(ptr addrspace(1) %own, i32 5)
  %r12 = call i32 @llvm.spv.interlocked.or.i32.p1(ptr addrspace(1) %own, i32 16)
  %r13 = call i1 @llvm.spv.wave.all.equal.i32(i32 %v)
  %r14 = call i1 @llvm.spv.isfinite.f32(float 1.0)
  %is_last = icmp eq i64 %id, 3
  br i1 %is_last, label %last, label %end
last:
  %p0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %p0
  %p1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %p1
  %p2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %r2, ptr addrspace(1) %p2
  %p3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %p3
  %p4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %r4, ptr addrspace(1) %p4
  %p5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %r5, ptr addrspace(1) %p5
  %p6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %r6, ptr addrspace(1) %p6
  %p7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %r7, ptr addrspace(1) %p7
  %p8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %r8, ptr addrspace(1) %p8
  %p9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %r9, ptr addrspace(1) %p9
  %p10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store i32 %r10, ptr addrspace(1) %p10
  %p11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store i32 %r11, ptr addrspace(1) %p11
  %p12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store i32 %r12, ptr addrspace(1) %p12
  %w13 = zext i1 %r13 to i32
  %p13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store i32 %w13, ptr addrspace(1) %p13
  %w14 = zext i1 %r14 to i32
  %p14 = getelementptr i32, ptr addrspace(1) %out, i64 14
  store i32 %w14, ptr addrspace(1) %p14
  br label %end
end:
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version 23.1.0"}

; Triton states no triple. Its kernel's convention says that the assembly is PTX.
; RUN: test global=4 local=4
; ARG: buffer 0*4
; EXPECT: 9 3 2 1
; ARG: buffer 1..5
; ARG: local 16
@global_smem = external addrspace(3) global [0 x i8], align 16

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

define ptx_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_inside = icmp ult i32 %t, 3
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %word = call i32 asm sideeffect "mov.u32 $0, 0x9;\0A\09@$2 ld.global.L1::evict_last.b32 { $0 }, [ $1 + 0 ];", "=r,l,b"(ptr addrspace(1) %from, i1 %is_inside)
  %own = getelementptr i32, ptr addrspace(3) @global_smem, i32 %t
  %lane = insertelement <1 x i32> poison, i32 %word, i64 0
  call void asm sideeffect "@$2 st.shared.b32 [ $0 + 0 ], $1;", "r,r,b"(ptr addrspace(3) %own, <1 x i32> %lane, i1 true)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %other = xor i32 %t, 3
  %theirs = getelementptr i32, ptr addrspace(3) @global_smem, i32 %other
  %got = call i32 asm sideeffect "@$2 ld.shared.b32 $0, [ $1 + 0 ];", "=r,r,b"(ptr addrspace(3) %theirs, i1 true)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  call void asm sideeffect "@$2 st.global.b32 [ $1 + 0 ], { $0 };", "r,l,b"(i32 %got, ptr addrspace(1) %to, i1 true)
  ret void
}

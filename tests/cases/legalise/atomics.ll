; Operations that SPIR-V lacks, and narrow ones.
; EXPECT: 0xffffffff 0x40a00000 5 0x12cff00
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %a = load i32, ptr addrspace(1) %a.at
  %p1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %p2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %byte = getelementptr i8, ptr addrspace(1) %out, i64 13
  %short = getelementptr i8, ptr addrspace(1) %out, i64 14
  %f = uitofp i32 %a to float
  atomicrmw nand ptr addrspace(1) %out, i32 %a seq_cst
  atomicrmw fadd ptr addrspace(1) %p1, float %f monotonic
  atomicrmw fmax ptr addrspace(1) %p1, float 2.0 monotonic
  atomicrmw udec_wrap ptr addrspace(1) %p2, i32 %a acq_rel
  atomicrmw sub ptr addrspace(1) %byte, i8 1 monotonic
  cmpxchg ptr addrspace(1) %short, i16 0, i16 300 monotonic monotonic
  cmpxchg ptr addrspace(1) %short, i16 0, i16 400 monotonic monotonic
  ret void
}

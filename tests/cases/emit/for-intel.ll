; Intel's drivers fail on a comma in a name and on a generic atomic. Older readers fail on `OpCompositeConstruct`, and on
; two cases that lead into one phi.
; TARGETS: opencl intel
; ASM-NOT: OpCompositeConstruct
; ASM: "times(u32,3)" Export
; ASM: OpGenericCastToPtrExplicit
; RUN: test global=4 local=4
; ARG: buffer 0*8
; EXPECT: 9 3 6 9 4 _ 2 2
target triple = "spir64"

@shared = internal addrspace(3) global i32 undef

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent

define spir_func i32 @"times(u32,3)"(i32 %x) noinline {
entry:
  switch i32 %x, label %other [ i32 1, label %end
                                i32 2, label %end ]
other:
  br label %end
end:
  %factor = phi i32 [ %x, %entry ], [ %x, %entry ], [ 3, %other ]
  %product = mul i32 %factor, 3
  ret i32 %product
}

define spir_kernel void @test(ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %t = trunc i64 %id to i32
  %product = call spir_func i32 @"times(u32,3)"(i32 %t)
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %product, ptr addrspace(1) %own
  store atomic i32 0, ptr addrspace(3) @shared monotonic, align 4
  call spir_func void @_Z7barrierj(i32 3)

  %is_odd = trunc i32 %t to i1
  %total = getelementptr i32, ptr addrspace(1) %out, i64 4
  %generic = addrspacecast ptr addrspace(1) %total to ptr addrspace(4)
  %either = select i1 %is_odd, ptr addrspace(4) %generic, ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4))
  atomicrmw add ptr addrspace(4) %either, i32 %t monotonic
  call spir_func void @_Z7barrierj(i32 3)

  %evens = load i32, ptr addrspace(3) @shared
  %lane = insertelement <2 x i32> poison, i32 %evens, i32 0
  %pair = shufflevector <2 x i32> %lane, <2 x i32> poison, <2 x i32> zeroinitializer
  %is_small = icmp ult i32 %evens, 9
  %chosen = select i1 %is_small, <2 x i32> %pair, <2 x i32> zeroinitializer
  %last = getelementptr i32, ptr addrspace(1) %out, i64 6
  store <2 x i32> %chosen, ptr addrspace(1) %last, align 8
  ret void
}

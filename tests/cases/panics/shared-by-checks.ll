; Two checks and a switch share one block that records which of them failed.
; RUN: test global=4 local=4
; EXPECT: 10 20 30 1
; PANICS: it reached a trap
target triple = "spir64"

@seen = internal addrspace(3) global [4 x i32] undef

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %i = call spir_func i64 @_Z12get_local_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %i
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %i
  %mine = getelementptr i32, ptr addrspace(3) @seen, i64 %i
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(3) %mine
  %is_first = icmp eq i32 %x, 1
  br i1 %is_first, label %fail, label %second
second:
  call spir_func void @_Z7barrierj(i32 1)
  %again = load i32, ptr addrspace(1) %from
  %is_early = icmp ult i32 %again, 3
  br i1 %is_early, label %fail, label %third
third:
  switch i32 %again, label %last [ i32 0, label %fail
                                   i32 3, label %fail ]
last:
  call spir_func void @_Z7barrierj(i32 1)
  %first = load i32, ptr addrspace(3) @seen
  store i32 %first, ptr addrspace(1) %to
  ret void
fail:
  %code = phi i32 [ 10, %entry ], [ 20, %second ], [ 30, %third ], [ 30, %third ]
  store i32 %code, ptr addrspace(1) %to
  call void @llvm.trap()
  unreachable
}

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32)
declare void @llvm.trap()

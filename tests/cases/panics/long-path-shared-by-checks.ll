; Two checks share a panic path with a loop in it. Work items 1 and 2 take it, and the others still pass the barrier.
; RUN: test global=4 local=4
; EXPECT: 4 0 0 1 0 10 22 0
; PANICS: it reached a trap
target triple = "spir64"

@tile = internal addrspace(3) global [4 x i32] undef

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32)
declare void @llvm.trap()

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %i = call spir_func i64 @_Z12get_local_idj(i32 0)
  %source = getelementptr i32, ptr addrspace(1) %in, i64 %i
  %value = load i32, ptr addrspace(1) %source
  %slot = getelementptr i32, ptr addrspace(3) @tile, i64 %i
  store i32 %value, ptr addrspace(3) %slot
  %result = getelementptr i32, ptr addrspace(1) %out, i64 %i
  %is_two = icmp eq i32 %value, 2
  br i1 %is_two, label %failing, label %second
second:
  %is_three = icmp eq i32 %value, 3
  br i1 %is_three, label %failing, label %passed
failing:
  %code = phi i32 [ 8, %entry ], [ 19, %second ], [ %raised, %failing ]
  %round = phi i32 [ 0, %entry ], [ 0, %second ], [ %next, %failing ]
  %raised = add i32 %code, 1
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %value
  br i1 %again, label %failing, label %failed
failed:
  %log = getelementptr i32, ptr addrspace(1) %result, i64 4
  store i32 %raised, ptr addrspace(1) %log
  call void @llvm.trap()
  unreachable
passed:
  call spir_func void @_Z7barrierj(i32 1)
  %mirror = sub i64 3, %i
  %other = getelementptr i32, ptr addrspace(3) @tile, i64 %mirror
  %seen = load i32, ptr addrspace(3) %other
  store i32 %seen, ptr addrspace(1) %result
  ret void
}

; The host sets a `__constant__` array and reads a `__device__` counter, which has a mangled name.
; FLAGS: --abi variables
; SET: gain 10 20 30 40
; EXPECT: 20
; GET: stats::hits 8
; RUN:
; SET: stats::hits 100
; EXPECT: 20
; GET: _ZN5stats4hitsE 101
; GET: gain 10 20 30 40
target triple = "nvptx64-nvidia-cuda"

@gain = addrspace(4) externally_initialized constant [4 x i32] zeroinitializer
@_ZN5stats4hitsE = addrspace(1) externally_initialized global i32 7

define ptx_kernel void @test(ptr %out, ptr %in) {
  %index = load i32, ptr %in
  %place = getelementptr i32, ptr addrspacecast (ptr addrspace(4) @gain to ptr), i32 %index
  %gain = load i32, ptr %place
  store i32 %gain, ptr %out
  %old = atomicrmw add ptr addrspace(1) @_ZN5stats4hitsE, i32 1 monotonic
  ret void
}

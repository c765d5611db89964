; Words that go round a loop as bytes are never cut up.
; TARGETS: opencl vulkan
; EXPECT: 0x3000001 0x3000002
; ASM-NOT[vulkan]: OpCapability Int8
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %words = load <2 x i32>, ptr addrspace(1) %in
  %start = bitcast <2 x i32> %words to <8 x i8>
  br label %loop
loop:
  %bytes = phi <8 x i8> [%start, %entry], [%cut, %loop]
  %round = phi i32 [0, %entry], [%next, %loop]
  %old = bitcast <8 x i8> %bytes to <2 x i32>
  %new = add <2 x i32> %old, splat (i32 16777216)
  %spread = shufflevector <2 x i32> %new, <2 x i32> poison, <8 x i32> <i32 1, i32 1, i32 1, i32 1, i32 0, i32 0, i32 0, i32 0>
  %moved = lshr <8 x i32> %spread, <i32 0, i32 8, i32 16, i32 24, i32 0, i32 8, i32 16, i32 24>
  %cut = trunc <8 x i32> %moved to <8 x i8>
  %next = add i32 %round, 1
  %is.last = icmp eq i32 %next, 3
  br i1 %is.last, label %done, label %loop
done:
  store <2 x i32> %new, ptr addrspace(1) %out
  ret void
}

; Assembly that only gives a result goes if nothing uses that, even where `convergent` made LLVM keep it.
; EXPECT: 1
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %out, ptr %in) {
  %unused = call i32 asm "mov.u32 $0, %smid;", "=r"() convergent
  store i32 1, ptr %out
  ret void
}

; PoCL has no halves, so only Vulkan runs this.
; EXPECT[vulkan]: 0x3e00 f32 1.5
; VALID[opencl]:
; FLAGS: --entry test
define void @test(ptr %out, ptr %in) {
  %bits = call i16 @llvm.convert.to.fp16(float 1.5)
  store i16 %bits, ptr %out
  %number = call float @llvm.convert.from.fp16(i16 %bits)
  %second = getelementptr i32, ptr %out, i32 1
  store float %number, ptr %second
  ret void
}

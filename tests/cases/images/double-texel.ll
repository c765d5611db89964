; A texel is widened if the function that reads it is declared to give a double.
; TARGETS: vulkan
; ASM: OpImageFetch
; ASM: OpFConvert
target triple = "spir64"

declare spir_func <4 x double> @_Z11read_imagef14ocl_image2d_roDv2_i(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), <2 x i32>)

define spir_kernel void @test(ptr addrspace(1) %out, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) {
  %texel = call spir_func <4 x double> @_Z11read_imagef14ocl_image2d_roDv2_i(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, <2 x i32> zeroinitializer)
  store <4 x double> %texel, ptr addrspace(1) %out
  ret void
}

; A query whose result is unused is still read back from OpenCL's module. On Vulkan it costs nothing.
; READBACK[opencl]: call spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(
; READBACK[opencl]: call spir_func i64 @_Z20get_image_array_size20ocl_image2d_array_ro(
; READBACK[opencl]: call spir_func i32 @_Z23get_image_channel_order20ocl_image2d_array_ro(
; READBACK[opencl]: call spir_func i32 @_Z27get_image_channel_data_type20ocl_image2d_array_ro(
; READBACK[opencl]: call spir_func i32 @_Z15get_image_width14ocl_image1d_ro(
; ASM-COUNT[opencl]: 3 OpImageQuerySizeLod
; ASM-NOT[vulkan]: OpImageQuery
target triple = "spir64-unknown-unknown"

%opencl.image2d_array_ro_t = type opaque
%opencl.image1d_ro_t = type opaque

define spir_kernel void @test(%opencl.image2d_array_ro_t addrspace(1)* %layers, %opencl.image1d_ro_t addrspace(1)* %row) {
  call spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %layers)
  call spir_func i64 @_Z20get_image_array_size20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %layers)
  call spir_func i32 @_Z23get_image_channel_order20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %layers)
  call spir_func i32 @_Z27get_image_channel_data_type20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %layers)
  call spir_func i32 @_Z15get_image_width14ocl_image1d_ro(%opencl.image1d_ro_t addrspace(1)* %row)
  ret void
}

declare spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)
declare spir_func i64 @_Z20get_image_array_size20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)
declare spir_func i32 @_Z23get_image_channel_order20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)
declare spir_func i32 @_Z27get_image_channel_data_type20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)
declare spir_func i32 @_Z15get_image_width14ocl_image1d_ro(%opencl.image1d_ro_t addrspace(1)*)

; With no metadata, the mangled names of the calls say what the pointer is.
; TARGETS: opencl
; ASM: OpTypeImage ... 2D 0 1 0 0 Unknown ReadOnly
; READBACK: get_image_dim20ocl_image2d_array_ro
; READBACK: get_image_array_size20ocl_image2d_array_ro
target triple = "spir64-unknown-unknown"

%opencl.image2d_array_ro_t = type opaque

define spir_kernel void @test(%opencl.image2d_array_ro_t addrspace(1)* %image, <2 x i32> addrspace(1)* %size,
                              i64 addrspace(1)* %layers) {
  %dim = call spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %image)
  store <2 x i32> %dim, <2 x i32> addrspace(1)* %size
  %count = call spir_func i64 @_Z20get_image_array_size20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %image)
  store i64 %count, i64 addrspace(1)* %layers
  ret void
}

declare spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)
declare spir_func i64 @_Z20get_image_array_size20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)

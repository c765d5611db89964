; SPIR 1.2: kernels are listed in metadata, an image's name has no access, and a sampler is an integer.
; RUN: test
; ARG: image 2d 2,1 rgba f32 1..9
; ARG: image 2d 2,1 rgba f32 0*8
; EXPECT: 5 6 7 8 1 2 3 4
; ARG: sampler clamp-to-edge nearest
target triple = "spir64-unknown-unknown"

%opencl.image2d_t = type opaque

@nearest = addrspace(2) constant i32 18

define spir_func void @move(%opencl.image2d_t addrspace(1)* %from, i32 %sampler, <2 x i32> %at,
                            %opencl.image2d_t addrspace(1)* %to, <2 x i32> %place) {
  %kept = alloca i32
  store i32 %sampler, i32* %kept
  %loaded = load i32, i32* %kept
  %texel = call spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(
      %opencl.image2d_t addrspace(1)* %from, i32 %loaded, <2 x i32> %at)
  call spir_func void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(
      %opencl.image2d_t addrspace(1)* %to, <2 x i32> %place, <4 x float> %texel)
  ret void
}

define void @test(%opencl.image2d_t addrspace(1)* %from, %opencl.image2d_t addrspace(1)* %to, i32 %given) {
  %width = call spir_func i32 @_Z15get_image_width11ocl_image2d(%opencl.image2d_t addrspace(1)* %from)
  %past = insertelement <2 x i32> zeroinitializer, i32 %width, i32 0
  call spir_func void @move(%opencl.image2d_t addrspace(1)* %from, i32 %given, <2 x i32> %past,
                            %opencl.image2d_t addrspace(1)* %to, <2 x i32> zeroinitializer)
  %literal = load i32, i32 addrspace(2)* @nearest
  %height = call spir_func i32 @_Z16get_image_height11ocl_image2d(%opencl.image2d_t addrspace(1)* %to)
  %second = insertelement <2 x i32> zeroinitializer, i32 %height, i32 0
  call spir_func void @move(%opencl.image2d_t addrspace(1)* %from, i32 %literal, <2 x i32> zeroinitializer,
                            %opencl.image2d_t addrspace(1)* %to, <2 x i32> %second)
  ret void
}

declare spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(%opencl.image2d_t addrspace(1)*, i32, <2 x i32>)
declare spir_func void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(%opencl.image2d_t addrspace(1)*, <2 x i32>, <4 x float>)
declare spir_func i32 @_Z15get_image_width11ocl_image2d(%opencl.image2d_t addrspace(1)*)
declare spir_func i32 @_Z16get_image_height11ocl_image2d(%opencl.image2d_t addrspace(1)*)

!opencl.kernels = !{!0}
!0 = !{void (%opencl.image2d_t addrspace(1)*, %opencl.image2d_t addrspace(1)*, i32)* @test, !1, !2}
!1 = !{!"kernel_arg_access_qual", !"read_only", !"write_only", !"none"}
!2 = !{!"kernel_arg_type", !"image2d_t", !"image2d_t", !"sampler_t"}

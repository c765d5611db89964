target triple = "spirv64-unknown-unknown"

@calls = addrspace(1) global i32 258
@format = addrspace(2) constant [4 x i8] c"%d\0A\00"

define spir_kernel void @resources(
    ptr addrspace(1) %out, ptr addrspace(3) %scratch, i32 %plain, target("spirv.Sampler") %sampler,
    target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %read, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1) %written,
    target("spirv.Image", void, 5, 0, 0, 0, 0, 0, 0) %read.texels,
    target("spirv.Image", void, 5, 0, 0, 0, 0, 0, 1) %written.texels) {
  %literal = call target("spirv.Sampler") @__translate_sampler_initializer(i32 18)
  %texel = call <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(
      target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %read, target("spirv.Sampler") %literal,
      <2 x float> zeroinitializer)
  store <4 x float> %texel, ptr addrspace(1) %out
  %order = call i32 @_Z23get_image_channel_order14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %read)
  store i32 %order, ptr addrspace(3) %scratch
  %dimensions = call i32 @_Z12get_work_dimv()
  store i32 %dimensions, ptr addrspace(1) @calls
  %id = call i64 @_Z13get_global_idj(i32 0)
  %narrow = trunc i64 %id to i32
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %narrow)
  ret void
}

define spir_kernel void @large(ptr addrspace(1) %out, ptr byval([64 x i32]) %table) !reqd_work_group_size !0 {
  %first = load i32, ptr %table
  store i32 %first, ptr addrspace(1) %out
  ret void
}

declare target("spirv.Sampler") @__translate_sampler_initializer(i32)
declare <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(
    target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"), <2 x float>)
declare i32 @_Z23get_image_channel_order14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
declare i32 @_Z12get_work_dimv()
declare i64 @_Z13get_global_idj(i32)
declare i32 @printf(ptr addrspace(2), ...)

!0 = !{i32 8, i32 4, i32 1}

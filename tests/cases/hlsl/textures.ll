; The intrinsics that clang 23 writes for SampleLevel, Gather and Load, with offsets.
; TARGETS: vulkan
; RUN: main
; ARG: buffer 0*12
; EXPECT: f32 2 0 0 1  3 4 2 1  3 0 0 1
; ARG: image 2d 2,2 r f32 1 2 3 4
; ARG: sampler normalized clamp-to-edge nearest
target triple = "spirv1.6-unknown-vulkan1.3-compute"

declare target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image(i32, i32, i32, i32, ptr)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Sampler(i32, i32, i32, i32, ptr)
declare <4 x float> @llvm.spv.resource.samplelevel.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, float, <2 x i32>)
declare <4 x float> @llvm.spv.resource.gather.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, i32, <2 x i32>)
declare <4 x float> @llvm.spv.resource.load.level.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), <2 x i32>, i32, <2 x i32>)
declare ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1), i32)

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %out = call target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %image = call target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image(i32 0, i32 1, i32 1, i32 0, ptr null)
  %sampler = call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Sampler(i32 0, i32 2, i32 1, i32 0, ptr null)
  %v0 = call <4 x float> @llvm.spv.resource.samplelevel.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %image, target("spirv.Sampler") %sampler, <2 x float> splat (float 0.25), float 0.0, <2 x i32> <i32 1, i32 0>)
  %v1 = call <4 x float> @llvm.spv.resource.gather.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %image, target("spirv.Sampler") %sampler, <2 x float> splat (float 0.5), i32 0, <2 x i32> zeroinitializer)
  %v2 = call <4 x float> @llvm.spv.resource.load.level.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %image, <2 x i32> <i32 1, i32 0>, i32 0, <2 x i32> <i32 -1, i32 1>)
  %p0 = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) %out, i32 0)
  store <4 x float> %v0, ptr addrspace(11) %p0
  %p1 = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) %out, i32 1)
  store <4 x float> %v1, ptr addrspace(11) %p1
  %p2 = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) %out, i32 2)
  store <4 x float> %v2, ptr addrspace(11) %p2
  ret void
}

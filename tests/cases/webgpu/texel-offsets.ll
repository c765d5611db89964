; WGSL's offsets are signed constants, and a fetch by subscript must name its level.
; TARGETS: webgpu
; WGSL: textureSampleLevel(...vec2<i32>(1i, -2i)
; WGSL: textureLoad(
target triple = "spirv1.6-unknown-vulkan1.3-compute"

declare target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image(i32, i32, i32, i32, ptr)
declare target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Sampler(i32, i32, i32, i32, ptr)
declare <4 x float> @llvm.spv.resource.samplelevel.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0), target("spirv.Sampler"), <2 x float>, float, <2 x i32>)
declare ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1), i32)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.row(target("spirv.Image", float, 0, 2, 0, 0, 1, 0), i32)
declare target("spirv.Image", float, 0, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.row(i32, i32, i32, i32, ptr)

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %out = call target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %image = call target("spirv.Image", float, 1, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.tspirv.Image(i32 0, i32 1, i32 1, i32 0, ptr null)
  %sampler = call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding.tspirv.Sampler(i32 0, i32 2, i32 1, i32 0, ptr null)
  %sample = call <4 x float> @llvm.spv.resource.samplelevel.v4f32(target("spirv.Image", float, 1, 2, 0, 0, 1, 0) %image, target("spirv.Sampler") %sampler, <2 x float> splat (float 0.25), float 0.0, <2 x i32> <i32 1, i32 -2>)
  %first = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) %out, i32 0)
  store <4 x float> %sample, ptr addrspace(11) %first
  %row = call target("spirv.Image", float, 0, 2, 0, 0, 1, 0) @llvm.spv.resource.handlefrombinding.row(i32 0, i32 3, i32 1, i32 0, ptr null)
  %place = call ptr addrspace(11) @llvm.spv.resource.getpointer.row(target("spirv.Image", float, 0, 2, 0, 0, 1, 0) %row, i32 1)
  %texel = load <4 x float>, ptr addrspace(11) %place
  %second = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x float>], 12, 1) %out, i32 1)
  store <4 x float> %texel, ptr addrspace(11) %second
  ret void
}

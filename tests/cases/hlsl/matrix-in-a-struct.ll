; clang 23 loads a 2 by 2 matrix in a constant buffer's struct as if its columns had no padding.
; TARGETS: vulkan
; RUN: main
; ARG: buffer 0*4
; EXPECT: 4 5 8 9
; ARG: buffer 0..12
; REFLECTION: "name": "Settings.1[1]"
; REFLECTION: "offset": 32
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%Settings = type <{ <4 x i32>, <{ [1 x <{ <2 x i32>, target("spirv.Padding", 8) }>], <2 x i32> }> }>
@name = private constant [9 x i8] c"Settings\00"

declare target("spirv.VulkanBuffer", [0 x <4 x i32>], 12, 1) @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare target("spirv.VulkanBuffer", %Settings, 2, 0) @llvm.spv.resource.handlefrombinding.settings(i32, i32, i32, i32, ptr)
declare ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x i32>], 12, 1), i32)
declare ptr addrspace(12) @llvm.spv.resource.getbasepointer(target("spirv.VulkanBuffer", %Settings, 2, 0))

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %out = call target("spirv.VulkanBuffer", [0 x <4 x i32>], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %buffer = call target("spirv.VulkanBuffer", %Settings, 2, 0) @llvm.spv.resource.handlefrombinding.settings(i32 0, i32 1, i32 1, i32 0, ptr @name)
  %settings = call ptr addrspace(12) @llvm.spv.resource.getbasepointer(target("spirv.VulkanBuffer", %Settings, 2, 0) %buffer)
  %member = getelementptr i8, ptr addrspace(12) %settings, i32 16
  %matrix = load <4 x i32>, ptr addrspace(12) %member, align 4
  %first = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x <4 x i32>], 12, 1) %out, i32 0)
  store <4 x i32> %matrix, ptr addrspace(11) %first
  ret void
}

; TARGETS: vulkan
; REFUSED: an image type has parameters that SPIR-V does not define
target triple = "spirv1.6-unknown-vulkan1.3-compute"

declare target("spirv.Image", 0, 2, 0, 0, 2, 33) @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.Image", 0, 2, 0, 0, 2, 33), i32)

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %row = call target("spirv.Image", 0, 2, 0, 0, 2, 33) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %place = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.Image", 0, 2, 0, 0, 2, 33) %row, i32 1)
  %texel = load i32, ptr addrspace(11) %place
  %next = add i32 %texel, 1
  store i32 %next, ptr addrspace(11) %place
  ret void
}

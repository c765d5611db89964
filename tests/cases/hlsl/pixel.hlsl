// TARGETS: vulkan1.1 vulkan1.3
// BUILD: clang-22 -triple spirv1.6-unknown-vulkan1.3-pixel -O0
// BUILD: clang-22 -triple spirv1.6-unknown-vulkan1.3-pixel -O3
// ASM: OpEntryPoint Fragment
// ASM-COUNT: 1 Flat
// ASM: OpDemoteToHelperInvocation
// ASM: OpDPdxFine
// REFLECTION: "stage": "fragment"

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD, uint layer : LAYER) : SV_Target {
  __builtin_hlsl_elementwise_clip(uv.x);
  return float4(__builtin_hlsl_elementwise_ddx_fine(uv), position.x, layer);
}

// A buffer that a pixel shader may write needs a feature of the device.
// TARGETS: vulkan
// BUILD: clang-22 -triple spirv1.6-unknown-vulkan1.3-pixel -O3
// REFLECTION: fragmentStoresAndAtomics

[[vk::binding(0)]] RWStructuredBuffer<uint> seen;

float4 main(float4 position : SV_Position) : SV_Target {
  seen[0] = 1;
  return position;
}

// clang 22 would read `after` at byte 36, which is inside HLSL's matrix.
// TARGETS: vulkan
// REFUSED: clang 22 does not pad a matrix in the cbuffer `Settings`
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;
[[vk::binding(1)]] cbuffer Settings { matrix<float, 3, 3> turn; uint after; };

[numthreads(1, 1, 1)]
void main() { Out[0] = after; }

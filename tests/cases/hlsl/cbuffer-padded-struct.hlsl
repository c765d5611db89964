// clang 22 would read `colour` at byte 4.
// TARGETS: vulkan
// REFUSED: clang 22 reads the wrong members of `light`
struct Light { uint power; vector<uint, 4> colour; };
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;
[[vk::binding(1)]] cbuffer Settings { Light light; };

[numthreads(1, 1, 1)]
void main() { Out[0] = light.colour.x; }

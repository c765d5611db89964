// TARGETS: vulkan
// RUN: main
// ARG: buffer 0*3
// EXPECT: 1324 1328 1332
// ARG: set=2 binding=5 buffer 1 _*3  2 _*3  6 _*3  10 3
// PUSH: 0 1000
// SPEC: 4 300
// REFLECTION: "type": "uniform_buffer"
// REFLECTION: "push_constant_bytes": 8
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;
[[vk::binding(5, 2)]] cbuffer Settings { uint first; uint steps[3]; uint last; };
struct Pushed { uint unused; uint base; };
[[vk::push_constant]] Pushed Push;
[[vk::constant_id(4)]] const uint Bonus = 7;

[numthreads(3, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { Out[id.x] = Push.base + Bonus + steps[id.x] + first + 7 * last; }

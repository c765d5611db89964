// A vector of three leaves room for one more number in its row.
// TARGETS: vulkan
// RUN: main
// ARG: buffer 0*3
// EXPECT: 3 4 8
// ARG: buffer 1..9
// REFLECTION: "name": "after"
// REFLECTION: "offset": 12
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;
[[vk::binding(1)]] cbuffer Settings { uint3 first; uint after; uint3 second; uint last; };

[numthreads(1, 1, 1)]
void main() {
  Out[0] = first.z;
  Out[1] = after;
  Out[2] = last;
}

// A vector of three takes 12 bytes inside a struct or an array too, so what follows those moves up.
// TARGETS: vulkan
// RUN: main
// ARG: buffer 0*6
// EXPECT: 4 7 8 18 19 20
// ARG: buffer 0..24
// REFLECTION: "name": "lights[1].1"
// REFLECTION: "offset": 28
// REFLECTION: "name": "corners[1]"
// REFLECTION: "offset": 64
struct Light { uint3 direction; uint power; };
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;
[[vk::binding(1)]] cbuffer Settings { Light lights[2]; vector<uint, 4> tint; uint3 corners[2]; uint after; vector<uint, 4> last; };

[numthreads(1, 1, 1)]
void main() {
  Out[0] = lights[1].direction.x;
  Out[1] = lights[1].power;
  Out[2] = tint.x;
  Out[3] = corners[1].z;
  Out[4] = after;
  Out[5] = last.x;
}

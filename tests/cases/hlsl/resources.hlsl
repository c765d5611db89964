// Counters and resources with no binding take the lowest that are free, in order.
// TARGETS: vulkan
// RUN: main
// ARG: binding=0 buffer 0*2
// EXPECT: 0 25
// ARG: binding=1 buffer 1
// EXPECT: 2
// ARG: binding=2 element=0 buffer 10 11 12
// ARG: binding=2 element=1 buffer 20 21 22
// ARG: binding=3 buffer 3 1
[[vk::binding(0)]] AppendStructuredBuffer<uint> Out;
[[vk::binding(2)]] StructuredBuffer<uint> Tables[2];
StructuredBuffer<uint2> Keys;

uint last(StructuredBuffer<uint> table, uint count) { return table[count - 1]; }

[numthreads(1, 1, 1)]
void main() {
  uint2 key = Keys[0];
  Out.Append(last(Tables[__builtin_hlsl_resource_nonuniformindex(key.y)], key.x) + key.x);
}

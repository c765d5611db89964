// Each lane leaves the loop in its own iteration, so it is alone at the first count. All meet again for the second.
// TARGETS: vulkan
// EXPECT: 41 41 41 41
RWStructuredBuffer<uint> output : register(u0);
StructuredBuffer<uint> input : register(t1);

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  uint alone = 0;
  for (uint i = 0; i < input[9]; i++) {
    if (input[i] == lane + 1) {
      alone = __builtin_hlsl_wave_active_sum(1u);
      break;
    }
  }
  output[lane] = alone + 10 * __builtin_hlsl_wave_active_sum(1u);
}

// These hold whatever the size of a wave.
// TARGETS: vulkan
// EXPECT: 15*16
[[vk::binding(0)]] RWStructuredBuffer<uint> Out;
groupshared uint Passed[16];

[numthreads(16, 1, 1)]
void main(uint index : SV_GroupIndex) {
  uint lane = __builtin_hlsl_wave_get_lane_index(), passed = 0;
  uint lanes = __builtin_hlsl_wave_active_count_bits(true);
  if (__builtin_hlsl_wave_active_max(lane) == lanes - 1) passed += 1;
  if (lane % 2 == 0) passed += 2 * (__builtin_hlsl_wave_active_sum(2u) == lanes);
  else passed += 2 * __builtin_hlsl_wave_active_all_true(lane % 2 == 1);
  if (__builtin_hlsl_wave_read_lane_at(index, 0u) == index - lane) passed += 4;
  if (__builtin_hlsl_wave_is_first_lane() == (lane == 0)) passed += 8;
  Passed[index] = passed;
  __builtin_hlsl_group_memory_barrier_with_group_sync();
  Out[index] = Passed[15 - index];
}

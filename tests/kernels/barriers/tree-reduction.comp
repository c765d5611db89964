#version 460
layout(local_size_x = 256) in;
layout(binding = 0) buffer Sums { uint sums[]; };
layout(binding = 1) buffer Numbers { uint numbers[]; };
shared uint slots[256];

void main() {
  uint id = gl_LocalInvocationID.x;
  slots[id] = numbers[gl_GlobalInvocationID.x];
  for (uint span = 128; span > 0; span /= 2) {
    barrier();
    if (id < span) slots[id] += slots[id + span];
  }
  if (id == 0) sums[gl_WorkGroupID.x] = slots[0];
}

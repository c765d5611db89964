#version 460
layout(local_size_x = 256) in;
layout(binding = 0) buffer Sums { uint sums[]; };
layout(binding = 1) buffer Numbers { uint numbers[]; };
shared uint slots[256];

void main() {
  uint id = gl_LocalInvocationID.x;
  slots[id] = numbers[gl_GlobalInvocationID.x];
  for (uint step = 1; step < 256; step *= 2) {
    barrier();
    uint earlier = id >= step ? slots[id - step] : 0;
    barrier();
    if (id >= step) slots[id] += earlier;
  }
  sums[gl_GlobalInvocationID.x] = slots[id];
}

#version 450
#define GROUP 256
layout(local_size_x = GROUP) in;
layout(binding = 0) buffer Sums { float sums[]; };
layout(binding = 1) readonly buffer Numbers { float numbers[]; };
layout(push_constant) uniform Arguments { uint count; };
shared float partial[GROUP];

void main() {
  uint id = gl_LocalInvocationID.x;
  float sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * GROUP) sum += numbers[i];
  partial[id] = sum;
  for (uint width = GROUP / 2; width > 0; width /= 2) {
    barrier();
    if (id < width) partial[id] += partial[id + width];
  }
  if (id == 0) sums[gl_WorkGroupID.x] = partial[0];
}

// Each work item sums a strided share of the numbers, and each group adds up its items' sums in a tree.
#define GROUP 256

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void reduction(global float *sums, global const float *numbers, uint count) {
  local float partial[GROUP];
  uint id = get_local_id(0);
  float sum = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) sum += numbers[i];
  partial[id] = sum;
  for (uint width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < width) partial[id] += partial[id + width];
  }
  if (id == 0) sums[get_group_id(0)] = partial[0];
}

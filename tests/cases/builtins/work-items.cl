// RUN: test global=4,2 local=2,1 offset=10,20
// ARG: buffer 0*16
// EXPECT: 2  13 21 0  1 0  1 1  4 2 1  2 2  10  0 1
// ARG: value 7
kernel void test(global uint *out, uint beyond) {
  if (get_global_id(0) != 13 || get_global_id(1) != 21) return;
  *out++ = get_work_dim();
  for (uint axis = 0; axis < beyond - 4; axis++) *out++ = get_global_id(axis);
  *out++ = get_local_id(0), *out++ = get_local_id(1);
  *out++ = get_group_id(0), *out++ = get_group_id(1);
  *out++ = get_global_size(0), *out++ = get_global_size(1), *out++ = get_global_size(2);
  *out++ = get_local_size(0), *out++ = get_num_groups(1);
  *out++ = get_global_offset(0);
  *out++ = get_global_id(beyond), *out++ = get_global_size(beyond);
}

// BUILD: clang-22 -cl-std=CL2.0 -O2
// RUN: groups global=100 local=100
// ARG: buffer 0*6
// EXPECT: 4950 2485 -70 7 1 0
// RUN: subgroups global=16 local=16
// ARG: buffer 0*3
// EXPECT: 16 16 16
kernel void groups(global int *out) {
  int id = get_local_id(0);
  int found[] = {work_group_reduce_add(id),   work_group_scan_inclusive_add(id), work_group_scan_exclusive_min(-id - 1),
                 work_group_broadcast(id, 7), work_group_any(id == 99) != 0,     work_group_all(id < 99)};
  for (int i = 0; i < 6 && id == 70; i++) out[i] = found[i];
}

// These hold whatever the size of a sub-group.
kernel void subgroups(global int *out) {
  uint lane = get_sub_group_local_id();
  atomic_add(out, sub_group_reduce_add(1u) == get_sub_group_size());
  atomic_add(out + 1, sub_group_scan_exclusive_add(2u) == 2 * lane);
  atomic_add(out + 2, sub_group_broadcast(lane + 5, 0) == 5);
}

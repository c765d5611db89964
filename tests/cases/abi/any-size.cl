// Five work items in groups of two, in two rows of which the only group is cut short.
// TARGETS: vulkan
// BUILD: clang-22 -cl-std=CL2.0 -O2
// FLAGS: --abi any-size
// FLAGS: --profile clvk
// RUN: test global=5,2 local=2,3 offset=3,0
// ARG: buffer 0*10
// EXPECT: 5322003 5322014 5322105 5322116 5321207 5322003 5322014 5322105 5322116 5321207
// RUN: count global=70001 local=1
// ARG: buffer 0 0
// EXPECT: 70001 70000
kernel void test(global uint *out) {
  uint digits[] = {get_global_size(0), get_num_groups(0), get_enqueued_local_size(0), get_local_size(0),
                   get_group_id(0),    get_local_id(0),   get_global_id(0)};
  uint number = 0;
  for (int i = 0; i < 7; i++) number = number * 10 + digits[i];
  out[get_global_linear_id()] = number;
}

kernel void count(global uint *out) {
  atomic_inc(out);
  atomic_max(out + 1, get_group_id(0));
}

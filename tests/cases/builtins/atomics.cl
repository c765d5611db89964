// BUILD: clang-22 -cl-std=CL2.0 -O0
// BUILD: clang-22 -cl-std=CL2.0 -O2
// RUN: test global=128 local=32
// ARG: buffer 0*5
// EXPECT: 8128 -127 128 256 4
// ARG: buffer 0*2
// EXPECT: 128 384
kernel void test(global int *old, global atomic_uint *c11) {
  local int count;
  int id = get_global_id(0);
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(old, id), atomic_min(old + 1, -id), atomic_inc(old + 2);
  for (int seen = 0, now; (now = atomic_cmpxchg(old + 3, seen, seen + 2)) != seen;) seen = now;
  if (atomic_inc(&count) == 31) atomic_inc(old + 4);
  atomic_fetch_add_explicit(c11, 1, memory_order_relaxed, memory_scope_device);
  for (uint expected = 0; !atomic_compare_exchange_strong(c11 + 1, &expected, expected + 3);) {}
}

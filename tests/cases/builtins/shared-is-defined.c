// However a shared variable is defined, each workgroup has its own, which starts with the initialiser.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// RUN: test global=8 local=4
// ARG: buffer 0*8
// EXPECT: 1403 1302 1201 1100 1407 1306 1205 1104
unsigned spv_local_id(unsigned), spv_global_id(unsigned);
void spv_barrier(void);

unsigned spv_shared_ids[4];
static unsigned short spv_shared_hundreds[6] = {100, 200, 300, 400, 500, 600};

void test(unsigned *out) {
  static unsigned spv_shared_count;
  unsigned own = spv_local_id(0), id = spv_global_id(0);
  spv_shared_ids[own] += id;
  spv_shared_hundreds[own] += 996;
  __atomic_fetch_add(&spv_shared_count, 1, __ATOMIC_RELAXED);
  spv_barrier();
  out[id] = spv_shared_ids[3 - own] + spv_shared_hundreds[3 - own] + spv_shared_count;
}

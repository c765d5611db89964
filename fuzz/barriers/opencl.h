// OpenCL C 2.0. Only a kernel may declare local memory, so it passes that to its helpers.
#define KERNEL kernel void test(global u32 *out, global const u32 *in)
#define HELPER static
#define PARAMETERS global u32 *out, global const u32 *in, local u32 *sides, local u32 *slots
#define ARGUMENTS out, in, sides, slots
#define DECLARE_SHARED local u32 sides[2 * THREADS], slots[THREADS];

#define LOCAL_ID get_local_id
#define LOCAL_SIZE get_local_size
#define GROUP_ID get_group_id
#define GROUPS get_num_groups

#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define BLOCK_ALL(condition) (work_group_all(condition) != 0)
#define BLOCK_ANY(condition) (work_group_any(condition) != 0)
#define BLOCK_SUM work_group_reduce_add
#define BLOCK_MINIMUM work_group_reduce_min
#define BLOCK_INCLUSIVESUM work_group_scan_inclusive_add
#define BLOCK_BROADCAST(value) ({                                                                       \
  u32 first = work_group_reduce_min(THREAD), row = first / (u32)LOCAL_SIZE(x);                          \
  work_group_broadcast(value, first % (u32)LOCAL_SIZE(x), row % (u32)LOCAL_SIZE(y), row / (u32)LOCAL_SIZE(y)); \
})

// C for the host. The build defines CONVERGENT as that attribute, or as nothing.
unsigned long spv_local_id(u32), spv_local_size(u32), spv_group_id(u32), spv_num_groups(u32);
CONVERGENT void spv_barrier(void);
_Noreturn void abort(void);
extern u32 spv_shared_sides[2 * THREADS], spv_shared_slots[THREADS], spv_shared_flags[THREADS], spv_shared_locks[LOCKS];
#define sides spv_shared_sides
#define slots spv_shared_slots
#define flags spv_shared_flags
#define locks spv_shared_locks

// The optimiser may merge calls of these, and so see that two conditions are one.
__attribute__((const)) unsigned long spv_local_id(u32), spv_local_size(u32);

#define KERNEL void test(PARAMETERS)
#define HELPER CONVERGENT static
#define PARAMETERS u32 *out, const u32 *in
#define ARGUMENTS out, in
#define DECLARE_SHARED

#define LOCAL_ID spv_local_id
#define LOCAL_SIZE spv_local_size
#define GROUP_ID spv_group_id
#define GROUPS spv_num_groups

#define PANIC abort()
#define BARRIER spv_barrier()

#define TRY_LOCK(lock) (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) == 0)
#define ACQUIRE(flag) __atomic_load_n(flag, __ATOMIC_ACQUIRE)
#define RELEASE(flag, value) __atomic_store_n(flag, value, __ATOMIC_RELEASE)

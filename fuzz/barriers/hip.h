// HIP, as clang's built-in functions. A warp operation takes no mask, and acts on the lanes that are at it.
#define DEVICE __attribute__((device))
static __attribute__((shared)) u32 sides[2 * THREADS], slots[THREADS], flags[THREADS], locks[LOCKS];
extern "C" {
DEVICE __attribute__((const)) unsigned long __ockl_get_num_groups(u32);
DEVICE int __ockl_wgred_add_i32(int), __ockl_wgred_and_i32(int), __ockl_wgred_or_i32(int);
DEVICE int __ockl_wfall_i32(int), __ockl_wfany_i32(int);
}

#define KERNEL extern "C" __attribute__((global)) void test(PARAMETERS)
#define HELPER static DEVICE
#define PARAMETERS u32 *out, const u32 *in
#define ARGUMENTS out, in
#define DECLARE_SHARED

#define LOCAL_ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define LOCAL_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define GROUP_ID(axis) __builtin_amdgcn_workgroup_id_##axis()
#define GROUPS __ockl_get_num_groups

#define FENCED(barrier, scope) \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, scope), barrier, __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope))
#define BARRIER FENCED(__builtin_amdgcn_s_barrier(), "workgroup")
#define BLOCK_COUNT(condition) __ockl_wgred_add_i32(condition != 0)
#define BLOCK_ALL(condition) __ockl_wgred_and_i32(condition != 0)
#define BLOCK_ANY(condition) __ockl_wgred_or_i32(condition != 0)

#define SYNC_WARP(mask) FENCED(__builtin_amdgcn_wave_barrier(), "wavefront")
#if WARP_SIZE == 64
#define BALLOT(mask, condition) __builtin_amdgcn_ballot_w64(condition)
#else
#define BALLOT(mask, condition) __builtin_amdgcn_ballot_w32(condition)
#endif
#define WARP_BALLOT(mask, condition) ({ unsigned long long lanes = BALLOT(mask, condition); (u32)(lanes + (lanes >> 32) * 3); })
#define WARP_ALL(mask, condition) (__ockl_wfall_i32(condition) != 0)
#define WARP_ANY(mask, condition) (__ockl_wfany_i32(condition) != 0)
#define WARP_ACTIVE(mask, value) WARP_BALLOT(mask, 1)
#define WARP_FIRST(mask, value) __builtin_amdgcn_readfirstlane(value)

#define READ_LANE(value, lane) __builtin_amdgcn_ds_bpermute((lane) * 4, value)
#define SHUFFLE_INDEX(mask, value, lane, width) READ_LANE(value, LANE / width * width + lane % width)
#define SHUFFLE_UP(mask, value, delta, width) READ_LANE(value, LANE - (LANE % width >= delta) * delta)
#define SHUFFLE_DOWN(mask, value, delta, width) READ_LANE(value, LANE + (LANE % width + delta < width) * delta)
#define SHUFFLE_XOR(mask, value, bits, width) READ_LANE(value, LANE ^ bits)

#define TRY_LOCK(lock) (__hip_atomic_exchange(lock, 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) == 0)
#define ACQUIRE(flag) __hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)
#define RELEASE(flag, value) __hip_atomic_store(flag, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP)

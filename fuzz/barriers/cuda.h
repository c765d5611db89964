// CUDA, as clang's built-in functions. NVIDIA's headers would take longer to parse than all else takes to run.
#define DEVICE __attribute__((device))
static __attribute__((shared)) u32 sides[2 * THREADS], slots[THREADS], flags[THREADS], locks[LOCKS];
extern "C" DEVICE __attribute__((noreturn)) void __assertfail(const char *, const char *, u32, const char *, unsigned long);

#define KERNEL extern "C" __attribute__((global)) void test(PARAMETERS)
#define HELPER static DEVICE
#define PARAMETERS u32 *out, const u32 *in
#define ARGUMENTS out, in
#define DECLARE_SHARED

#define LOCAL_ID(axis) __nvvm_read_ptx_sreg_tid_##axis()
#define LOCAL_SIZE(axis) __nvvm_read_ptx_sreg_ntid_##axis()
#define GROUP_ID(axis) __nvvm_read_ptx_sreg_ctaid_##axis()
#define GROUPS(axis) __nvvm_read_ptx_sreg_nctaid_##axis()

#define PANIC __assertfail("false", "kernel.cu", __LINE__, "test", 1)
#define EXIT asm volatile("exit;" ::: "memory")

#define BARRIER __syncthreads()
#define BLOCK_COUNT(condition) __nvvm_bar0_popc(condition)
#define BLOCK_ALL(condition) (__nvvm_bar0_and(condition) != 0)
#define BLOCK_ANY(condition) (__nvvm_bar0_or(condition) != 0)
#define BAR_SYNC(id, count) asm volatile("bar.sync %0, " #count ";" ::"r"(id) : "memory")
#define BAR_ARRIVE(id, count) asm volatile("bar.arrive %0, " #count ";" ::"r"(id) : "memory")

#define SYNC_WARP __nvvm_bar_warp_sync
#define BALLOT __nvvm_vote_ballot_sync
#define WARP_BALLOT __nvvm_vote_ballot_sync
#define WARP_ALL __nvvm_vote_all_sync
#define WARP_ANY __nvvm_vote_any_sync
#define WARP_MATCH __nvvm_match_any_sync_i32
#define WARP_SUM(mask, value) __nvvm_redux_sync_add(value, mask)
#define WARP_MINIMUM(mask, value) __nvvm_redux_sync_umin(value, mask)
#define WARP_XOR(mask, value) __nvvm_redux_sync_xor(value, mask)
#define WARP_ACTIVE(mask, value) __nvvm_activemask()

#define SHUFFLE_INDEX(mask, value, lane, width) __nvvm_shfl_sync_idx_i32(mask, value, lane, (32 - width) << 8 | 31)
#define SHUFFLE_UP(mask, value, delta, width) __nvvm_shfl_sync_up_i32(mask, value, delta, (32 - width) << 8)
#define SHUFFLE_DOWN(mask, value, delta, width) __nvvm_shfl_sync_down_i32(mask, value, delta, (32 - width) << 8 | 31)
#define SHUFFLE_XOR(mask, value, bits, width) __nvvm_shfl_sync_bfly_i32(mask, value, bits, (32 - width) << 8 | 31)

// CUDA's atomics are relaxed, so each has a fence beside it.
#define FENCED(result) ({ u32 found = result; __nvvm_membar_cta(); found; })
#define TRY_LOCK(lock) (FENCED(__nvvm_atom_cas_gen_i((int *)lock, 0, 1)) == 0)
#define ACQUIRE(flag) FENCED(__nvvm_atom_add_gen_i((int *)flag, 0))
#define RELEASE(flag, value) (__nvvm_membar_cta(), __nvvm_atom_xchg_gen_i((int *)flag, value))

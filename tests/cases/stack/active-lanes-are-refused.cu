// REFUSED: is recursive, and reaches a warp or subgroup operation that depends on which lanes are active
// REFUSED: call chain: ...descend... -> ...descend
__device__ unsigned descend(unsigned n) { return n == 0 ? 0 : descend(n - 1) * __activemask() + descend(n / 2); }

extern "C" __global__ void test(unsigned *out) { out[threadIdx.x] = descend(threadIdx.x); }

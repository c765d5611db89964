// BUILD: clang-22 -O2
// REFUSED: asm("movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;"): tensor-core instructions are not supported
// REFUSED: asm("add.wrong.u32 $0, $1, 1;"): `.wrong` is not supported in the PTX instruction `add.wrong.u32`
// REFUSED: asm("again: bra again;"): a statement may not branch
// REFUSED: @llvm.nvvm.wmma...: tensor-core instructions are not supported
// REFUSED: grid-wide synchronisation is not supported
// REFUSED: LaunchDevice: a launch from the device is not supported
#include <cooperative_groups.h>
#include <mma.h>
using namespace nvcuda::wmma;
extern "C" __device__ cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned, cudaStream_t);

extern "C" __global__ void test(unsigned *out) {
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[0]) : "r"(out[1]));
  asm("add.wrong.u32 %0, %1, 1;" : "=r"(out[1]) : "r"(out[2]));
  asm("again: bra again;");
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  store_matrix_sync((float *)out, sums, 16, mem_row_major);
  cooperative_groups::this_grid().sync();
  cudaLaunchDevice(nullptr, nullptr, 1, 1, 0, nullptr);
}

// Transposes a matrix through local memory, so that both the reads and the writes are contiguous.
//   clang-22 -target spir64 -cl-std=CL1.2 -O2 -c -emit-llvm transpose.cl -o transpose.bc
//   spv-compile transpose.bc --target vulkan -o transpose.spv
#define TILE 8

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void transpose(global float *to, global const float *from, uint width, uint height) {
  local float tile[TILE][TILE + 1];
  uint x = get_local_id(0), y = get_local_id(1);
  uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  if (left + x < width && top + y < height) tile[y][x] = from[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (top + x < height && left + y < width) to[(left + y) * height + top + x] = tile[x][y];
}

// TARGETS: vulkan
// FLAGS: --profile android
// FLAGS: --profile desktop --with maxComputeSharedMemorySize=16384
// REFUSED: `test` needs 20000 bytes of workgroup memory
// REFUSED: --with maxComputeSharedMemorySize=20000
kernel void test(global int *x) {
  volatile local int tile[5000];
  tile[x[0]] = 1;
  x[0] = tile[x[1]];
}

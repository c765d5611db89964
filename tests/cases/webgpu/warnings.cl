// TARGETS: webgpu
// WARNING: each workgroup has one invocation
// WARNING: --workgroup-size 64
// WARNING: `test` needs 20000 bytes of workgroup memory, and the profile webgpu has 16384
kernel void test(global int *x) {
  volatile local int tile[5000];
  tile[x[0]] = 1;
  x[0] = tile[x[1]];
}

// The modules beside this are what commit 08a69a6 made of it, after
//   clang-22 -target spir64 -cl-std=CL2.0 -g -fdebug-compilation-dir=. -O2 -fno-discard-value-names -c -emit-llvm
// `TARGET.spv` had no flag but --target, and `TARGET-abi.spv` had every part of --abi. Never make them again.
global int more = 3;
constant int squares[4] = {0, 1, 4, 9};

kernel void sum(global int *out, local int *room, int n) {
  room[get_local_id(0)] = squares[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    *out = room[1] + room[2] + room[3] + n + more;
    printf("got %d\n", n);
  }
}

kernel void sample(global float *out, read_only image2d_t in, sampler_t s) {
  *out = read_imagef(in, s, (float2)(1.5f, 0.5f)).x;
}

kernel void compare(global int *out, global int *other) { *out = other ? other - out : -1; }

kernel void fail(int n) {
  if (n) __builtin_trap();
}

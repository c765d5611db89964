// TARGETS: webgpu
// REFUSED: the device has no 64-bit atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void test(global long *x) { atom_inc(x); }

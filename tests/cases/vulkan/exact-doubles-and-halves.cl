// Vulkan promises only a float's precision for a double's quotient and root. The last of each is subnormal.
// TARGETS: vulkan
// RUN: doubles global=4
// ARG: buffer f64 1 2 1e300 0x0010000000000000
// EXPECT: 0x3fd5555555555555 0x3fe5555555555555 0x7e1fdafb60009cd0 0x0005555555555555
// ARG: buffer f64 2 3 0 0x0000000000000004
// EXPECT: 0x3ff6a09e667f3bcd 0x3ffbb67ae8584caa 0 0x1e70000000000000
// RUN: halves global=3
// ARG: buffer f16 1 5 0x0006
// EXPECT: 0x3555 0x3eab 0x0002
// ARG: value f16 3
// ASM: "elementary.divide_by_short.f64"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void doubles(global double *x, global double *y) {
  uint i = get_global_id(0);
  x[i] /= 3;
  y[i] = sqrt(y[i]);
}

kernel void halves(global half *x, half by) { x[get_global_id(0)] /= by; }

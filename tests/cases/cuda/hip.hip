// What HIP's headers expand to, for wavefronts of 32 and of 64, and for AMD's flavour of SPIR-V.
// TARGETS: opencl vulkan intel
// BUILD: clang-22 --offload-arch=gfx1100 -O2
// BUILD: clang-22 --offload-arch=gfx90a -O0
// BUILD: clang-22 --offload-arch=gfx90a -O2
// BUILD: clang-22 --offload-arch=amdgcnspirv -O2
// RUN: test global=128,3 local=128,1
// ARG: buffer 0*384
// EXPECT: 1*384
// ARG: buffer 1
#include "inputs/check.h"
#define DEVICE __attribute__((device))
#define PRIVATE __attribute__((opencl_private))

extern "C" {
DEVICE unsigned long __ockl_get_local_id(unsigned), __ockl_get_group_id(unsigned), __ockl_get_num_groups(unsigned);
DEVICE int __ockl_wfany_i32(int), __ockl_wfall_i32(int), __ockl_wgred_add_i32(int), __ocml_isnan_f32(float);
DEVICE float __ocml_exp2_f32(float), __ocml_add_rtp_f32(float, float), __ocml_len3_f32(float, float, float);
DEVICE float __ocml_sincos_f32(float, PRIVATE float *), __ocml_native_sqrt_f32(float), __ocml_frexp_f32(float, PRIVATE int *);
DEVICE double __ocml_ncdf_f64(double), __ocml_pown_f64(double, int);
}

DEVICE static int shuffle(int value, int lane) { return __builtin_amdgcn_ds_bpermute(lane * 4, value); }
DEVICE static bool is_near(double value, double wanted) { return __builtin_fabs(value - wanted) < 1e-5; }

KERNEL {
  int t = __ockl_get_local_id(0), size = __builtin_amdgcn_wavefrontsize(), first = t / size * size;
  START(__ockl_get_group_id(1) * 128 + t);
  CHECK(__builtin_amdgcn_workgroup_size_x() == 128 && __builtin_amdgcn_grid_size_y() == 3 && __ockl_get_num_groups(1) == 3);

  __attribute__((shared)) int tile[128];
  tile[t] = t;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  CHECK(tile[127 - t] == 127 - t & __ockl_wgred_add_i32(t) == 8128);

  int lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  CHECK(lane == t - first & shuffle(t, size - 1 - lane) == (t ^ (size - 1)) & __builtin_amdgcn_ds_swizzle(t, 0x041f) == (t ^ 1));
  CHECK(__builtin_amdgcn_ballot_w64(t % 16 == 1) == (size == 64 ? 0x0002000200020002 : 0x00020002));
  CHECK(__ockl_wfany_i32(t == 70) == (first == 64) & __ockl_wfall_i32(t != 3) == (first != 0));
  if (lane > 20) CHECK(__builtin_amdgcn_readfirstlane(t) == first + 21);

  float one = in[0], cosine;
  int exponent;
  CHECK(is_near(__ocml_exp2_f32(3 * one), 8) && __ocml_add_rtp_f32(one, 1e-20f) == 1 + 0x1p-23f && !__ocml_isnan_f32(one));
  CHECK(is_near(__ocml_sincos_f32(one, (PRIVATE float *)&cosine), 0.841471) && is_near(cosine, 0.540302));
  CHECK(__ocml_frexp_f32(6 * one, (PRIVATE int *)&exponent) == 0.75f && exponent == 3 && is_near(__ocml_native_sqrt_f32(4 * one), 2));
  CHECK(is_near(__ocml_len3_f32(one, 2, 2), 3) && is_near(__ocml_ncdf_f64(one), 0.841345) && is_near(__ocml_pown_f64(2 * one, 5), 32));
}

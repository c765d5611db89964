// DPP, permlane and the swizzles. Each lane's value is 100 more than its number.
// BUILD: clang-22 --offload-arch=gfx1200 -O2
// BUILD: clang-22 --offload-arch=gfx950 -O2
// RUN: test global=64 local=64
// ARG: buffer 0*64
// EXPECT: 1*64
// ARG: buffer 1
#include "inputs/check.h"
#define DPP(control) (__builtin_amdgcn_update_dpp(7, own, control, 15, 15, false) - 100)
#define SWIZZLE(pattern) (__builtin_amdgcn_ds_swizzle(own, pattern) - 100)

KERNEL {
  int t = __builtin_amdgcn_workitem_id_x(), size = __builtin_amdgcn_wavefrontsize();
  START(t);
  const int none = 7 - 100;
  int lane = t % size, own = 100 + lane, place = lane % 16, row = lane - place;
  CHECK(DPP(0x1b) == lane / 4 * 4 + 3 - lane % 4);
  CHECK(DPP(0x103) == (place < 13 ? lane + 3 : none));
  CHECK(DPP(0x112) == (place >= 2 ? lane - 2 : none));
  CHECK(DPP(0x125) == row + (place + 11) % 16);
  CHECK(DPP(0x140) == row + 15 - place);
  CHECK(DPP(0x141) == lane / 8 * 8 + 7 - lane % 8);
  CHECK(DPP(0x156) == row + 6);
  CHECK(__builtin_amdgcn_update_dpp(7, own, 0x111, 15, 15, true) == (place ? own - 1 : 0));
  CHECK(__builtin_amdgcn_update_dpp(7, own, 0x150, 2, 5, true) == (row == 16 && place % 8 < 4 ? 116 : 7));
  CHECK(__builtin_amdgcn_update_dpp(0.5, own * 0.25, 0x101, 15, 15, false) == (place < 15 ? (own + 1) * 0.25 : 0.5));
  int from_inactive = none;
  if (lane % 4 != 1) from_inactive = DPP(0xb1);
  CHECK(from_inactive == (lane % 4 < 2 ? none : lane ^ 1));

  CHECK(SWIZZLE(0x041f) == (lane ^ 1));
  CHECK(SWIZZLE(0xc020) == lane / 32 * 32 + (lane + 1) % 32);
  CHECK(SWIZZLE(0xe000) == lane / 32 * 32 + (__builtin_bitreverse8(lane) >> 3));
  CHECK(__builtin_amdgcn_ds_permute(lane / 2 * 4, own) == (lane < size / 2 ? 101 + 2 * lane : 0));
#ifdef __gfx950__
  CHECK(DPP(0x130) == (lane < 63 ? lane + 1 : none));
  CHECK(DPP(0x134) == (lane + 1) % 64);
  CHECK(DPP(0x138) == (lane ? lane - 1 : none));
  CHECK(DPP(0x13c) == (lane + 63) % 64);
  CHECK(DPP(0x142) == (row ? row - 1 : none));
  CHECK(DPP(0x143) == (lane >= 32 ? 31 : none));
  auto swapped = __builtin_amdgcn_permlane16_swap(own, -own, false, false);
  CHECK((int)swapped[0] == (lane & 16 ? 16 - own : own));
  CHECK((int)swapped[1] == (lane & 16 ? -own : own + 16));
#else
  CHECK(DPP(0x169) == (lane ^ 9));
  CHECK(__builtin_amdgcn_mov_dpp8(own, 007654321) == 100 + lane / 8 * 8 + (lane + 1) % 8);
  CHECK(__builtin_amdgcn_permlane16(7, own, 0x89abcdef, 0x01234567, false, false) == 100 + row + 15 - place);
  CHECK(__builtin_amdgcn_permlanex16(7, own, 0x76543210, 0xfedcba98, false, false) == 100 + (lane ^ 16));
  CHECK(__builtin_amdgcn_permlanex16_var(7, own, lane + 1, false, false) == 100 + (row ^ 16) + (place + 1) % 16);
  CHECK(__builtin_amdgcn_permlane64(own) == own);
#endif
}

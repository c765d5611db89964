// A surface moves a texel's bytes, whatever channels the host's image has.
// RUN: reverse_words global=2 local=2
// ARG: image 2d 2,1 rgba u8 1..9
// EXPECT: u8 4 3 2 1 8 7 6 5
// RUN: negate global=2 local=2
// ARG: image 2d 2,1 r f32 1.5 -2
// EXPECT: f32 -1.5 2
// RUN: split
// ARG: image 1d 1 r u32 0x04030201
// EXPECT: 0x01020304
// ASM[vulkan]: OpTypeImage ... R32ui
extern "C" __global__ void reverse_words(cudaSurfaceObject_t picture) {
  surf2Dwrite(__byte_perm(surf2Dread<unsigned>(picture, 4 * threadIdx.x, 0), 0, 0x0123), picture, 4 * threadIdx.x, 0);
}

extern "C" __global__ void negate(cudaSurfaceObject_t heights) {
  surf2Dwrite(-surf2Dread<float>(heights, 4 * threadIdx.x, 0), heights, 4 * threadIdx.x, 0);
}

extern "C" __global__ void split(cudaSurfaceObject_t line) {
  uchar4 texel = surf1Dread<uchar4>(line, 0);
  surf1Dwrite(make_uchar4(texel.w, texel.z, texel.y, texel.x), line, 0);
}

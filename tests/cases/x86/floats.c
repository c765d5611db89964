// NaNs, ties and numbers that do not fit get x86's answers. The expected words are a processor's.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu -msse4.1
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -msse4.1
// FLAGS: --entry test
// EXPECT: 0x3f800000 0x40000000 0x7fc00000 0x4f32d05e 0x40200000 0x40000000 0x7fc00000 0x4f6e6b28 2 0x80000000
// EXPECT: 0xfffffffc 0x80000000 2 0x80000000 0xfffffffd 0x80000000 0xfffffffe 6 0 0 0 0x40d00000 0 0 0xc0000000
// EXPECT: 0x40c00000 0 0 71 3 3
#include <smmintrin.h>

#define PUT(vector) _mm_storeu_si128((__m128i *)out, (__m128i)(vector)), out += 4

void test(unsigned *out, const unsigned *in) {
    float one = in[0], nan = __builtin_bit_cast(float, 0x7fbfffff + in[0]);
    __m128 a = {2.5f * one, nan, -3.5f * one, 3e9f * one}, b = {one, 2 * one, nan, 4e9f * one};
    __m128d wide = {-1.5 * one, 6.5 * one};
    PUT(_mm_min_ps(a, b));
    PUT(_mm_max_ss(b, a));
    PUT(_mm_cvtps_epi32(a));
    PUT(_mm_cvttps_epi32(a));
    PUT(_mm_cvtpd_epi32(wide));
    PUT(_mm_cvtpd_ps(_mm_max_pd(wide, _mm_setzero_pd())));
    PUT(_mm_floor_ps(_mm_cvtpd_ps(wide)));
    *out++ = _mm_movemask_ps(_mm_cmpnlt_ps(a, b)) + 16 * _mm_movemask_ps(_mm_cmpunord_ss(a, b));
    *out++ = _mm_comigt_ss(a, b) + 2 * _mm_ucomieq_sd(wide, wide);
    *out++ = _mm_cvtss_si32(a) - _mm_cvttsd_si64(wide);
}

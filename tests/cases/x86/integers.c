// Each word is a digest of one result. The expected ones are a processor's.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu -msse4.2
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -msse4.2
// FLAGS: --entry test
// EXPECT: 0xf2452e91 0xf2452a91 0x79d40fe8 0xea029e62 0x89c55310 3885 0xfd0102f7 0x99fe03bb 0xfffcfffb 0xfff9fffb
// EXPECT: 0xdc4d6e1b 0x6776110b 0xf0a90cbf 0x285a5be3 0xf3b91fe4 0x1644e134 0xd94ac440 0xca48c440 0xcacfb16f
// EXPECT: 0x472d5e2c 0x47371e01 0x4fe58e01 0x17370e24 0x17369e01 31785 0x798e2cbb 2 0x319a7dc5
#include <nmmintrin.h>

__attribute__((noinline)) static unsigned digest(__m128i v) {
    __v4su words = (__v4su)v;
    return words[0] + 3 * words[1] + 5 * words[2] + 7 * words[3];
}

#define BOTH(name) *out++ = digest(_mm_##name(a, b))
#define SHIFT(name, size) *out++ = digest(_mm_##name##i_##size(a, in[4])) + digest(_mm_##name##_##size(b, count))

void test(unsigned *out, const unsigned *in) {
    __m128i a = _mm_mullo_epi32(_mm_loadu_si128((const __m128i *)in), _mm_set1_epi32(0x9e3779b9));
    __m128i b = _mm_xor_si128(_mm_srli_epi16(a, 7), _mm_set_epi32(0, -1, 0x80008000, 0x7f010000));
    __m128i count = _mm_cvtsi32_si128(in[19]);
    BOTH(avg_epu8), BOTH(avg_epu16), BOTH(mulhi_epi16), BOTH(mulhi_epu16), BOTH(madd_epi16), BOTH(sad_epu8);
    BOTH(packs_epi16), BOTH(packus_epi16), BOTH(packs_epi32), BOTH(packus_epi32), BOTH(adds_epi8), BOTH(subs_epu16);
    BOTH(shuffle_epi8), BOTH(maddubs_epi16), BOTH(mulhrs_epi16), BOTH(mul_epu32);
    SHIFT(sll, epi16), SHIFT(sll, epi32), SHIFT(sll, epi64), SHIFT(srl, epi16), SHIFT(srl, epi32), SHIFT(srl, epi64);
    SHIFT(sra, epi16), SHIFT(sra, epi32);
    *out++ = _mm_movemask_epi8(a);
    *out++ = digest(_mm_blendv_epi8(a, b, a));
    *out++ = _mm_testz_si128(a, b) + 2 * _mm_testc_si128(a, a);
    *out++ = _mm_crc32_u64(_mm_crc32_u8(in[0], in[1]), _mm_cvtsi128_si64(a));
}

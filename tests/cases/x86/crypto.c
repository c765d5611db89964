// The expected words are a processor's.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -maes -msha -mpclmul
// FLAGS: --entry test
// EXPECT: 0xe8a7f1ec 0xebf83b8e 0x91757cb9 0xc0784332 0x5f0dd784 0x3b1997ab 0x3ac6f01d 0xd7d6ac0e 0xeb9f0d40
// EXPECT: 0x40eb9f16 0xbcc18e69 0x69bcc195 0x3bc78193 0xef9e3e05 0x63faff56 0xcea5c33 0x16fd5f2 0xe4d23627 0xd02cfab1
// EXPECT: 0xcf9923ff
#include <immintrin.h>

#define PUT(vector) _mm_storeu_si128((__m128i *)out, vector), out += 4

void test(unsigned *out, const unsigned *in) {
    __m128i a = (__m128i)((__v4su)_mm_loadu_si128((const __m128i *)in) * 0x9e3779b9), b = (__m128i)((__v4su)a * 77777);
    PUT(_mm_aesenclast_si128(_mm_aesenc_si128(a, b), b));
    PUT(_mm_aesdeclast_si128(_mm_aesdec_si128(a, b), _mm_aesimc_si128(b)));
    PUT(_mm_aeskeygenassist_si128(a, 0x1b));
    PUT(_mm_clmulepi64_si128(a, b, 0x10));
    PUT(_mm_sha256rnds2_epu32(a, b, _mm_sha256msg2_epu32(_mm_sha256msg1_epu32(a, b), b)));
}

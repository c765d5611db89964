// The processor has no features, so the plain path runs, and the one for AVX2 does not block the compile.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0 0 3
// WARNING: llvm.x86.avx2...so it is a panic
#include <cpuid.h>
#include <immintrin.h>

__attribute__((target("avx2"))) static unsigned fast(const unsigned *in) {
    __m256i words = _mm256_loadu_si256((const __m256i *)in);
    return _mm256_extract_epi32(_mm256_madd_epi16(words, words), 1);
}

void test(unsigned *out, const unsigned *in) {
    unsigned a, b = 0, c, d;
    out[0] = __get_cpuid_count(7, 0, &a, &b, &c, &d);
    out[1] = __builtin_cpu_supports("avx2");
    out[2] = b & bit_AVX2 || out[1] ? fast(in) : in[0] + in[1];
}

// Stands in for Csmith's runtime, which prints. A generated program becomes the kernel `test`, and writes a hash of
// its variables to `out[0]`. With ON_HOST, a `main` prints that word.
#include <stdint.h>
#include <limits.h>
#include <float.h>
#define STATIC static inline
#define UNDEFINED(value) (value)
#define LOG_EXEC
#define LOG_INDEX
#define FUNC_NAME(name) (safe_##name)
float fabsf(float);
double fabs(double);
#include <csmith/safe_math.h>

static uint32_t crc32_context;

static void transparent_crc(uint64_t value, const char *name, int prints) {
  crc32_context = (crc32_context ^ (uint32_t)value) * 16777619u + (uint32_t)(value >> 32);
}

#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(hash, prints)

static int generated_main(void);

void test(uint32_t *out, uint32_t *in) {
  generated_main();
  out[0] = crc32_context;
}

#ifdef ON_HOST
int printf(const char *, ...);

int main(void) {
  uint32_t out;
  test(&out, 0);
  printf("%u", out);
}
#endif

#define printf(...) 0
#define main generated_main

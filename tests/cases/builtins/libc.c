// BUILD: clang-22 -target x86_64-linux-gnu -O0
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test
// RUN: test
// ARG: buffer 0*8
// EXPECT: 5 1 1 0 1 2 1024 3
// ARG: buffer u8 104 101 108 108 111 0 104 101 108 112 0 0
typedef unsigned long size_t;
size_t strlen(const char *);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);
void *memchr(const void *, int, size_t);
float powf(float, float);
long lround(double);

void test(int *out, const char *text) {
  out[0] = strlen(text);
  out[1] = memcmp(text, text + 6, 3) == 0;
  out[2] = memcmp(text, text + 6, out[0]) < 0;
  out[3] = memcmp(text, text + 1, out[3]);
  out[4] = strcmp(text + 6, text) > 0;
  out[5] = (const char *)memchr(text, 'l', 5) - text;
  out[6] = powf(2, 2 * out[0]) + 0.5f;
  out[7] = lround(out[0] / 2.0);
}

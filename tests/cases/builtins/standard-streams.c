// BUILD: clang-22 -target x86_64-linux-gnu -fhosted -O0
// BUILD: clang-22 -target x86_64-linux-gnu -fhosted -O2
// FLAGS: --entry test
// EXPECT: 3
// PRINTS: xy 50% 2 plain
// PRINTS: end
typedef struct _IO_FILE FILE;
extern FILE *stdout, *stderr;
int putc(int, FILE *), fputc(int, FILE *), fputs(const char *, FILE *), fprintf(FILE *, const char *, ...), fflush(FILE *);
unsigned long fwrite(const void *, unsigned long, unsigned long, FILE *);

void test(int *out, const int *in) {
  putc('x', stdout);
  fputc('y', stderr);
  fputs(" 50%", stdout);
  fprintf(stderr, " %zu", (unsigned long)in[1]);
  fprintf(stdout, " plain\n");
  out[0] = fwrite("endless", 1, 3, stdout);
  putc('\n', stdout);
  fflush(stdout);
}

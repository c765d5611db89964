// The kernel uses no constructor's variable. The one that prints runs, once, and those that need a host do not.
// FLAGS: --entry test
// WARNING: constructor ...open... is the host's code
// RUN: test global=4
// EXPECT: 1
// PRINTS: ready
int puts(const char *), printf(const char *, ...), open_log(void);
static int file;

__attribute__((constructor)) static void greet(void) { puts("ready"); }
__attribute__((constructor)) static void open(void) { file = open_log(), puts("opened"); }
__attribute__((constructor)) static void report(void) { printf("%d\n", file); }

void test(int *out, const int *in) { out[0] = 1; }

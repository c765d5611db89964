// Unoptimised code passes its strings through parameters, results and variables.
// FLAGS: --entry test
// PRINTS: odd: 1
// PRINTS: even: 2
// PRINTS: [green]
// PRINTS: done
int printf(const char *, ...), puts(const char *);

static const char *parity(unsigned n) { return n % 2 ? "odd" : "even"; }
static void show(const char *label, unsigned n) { printf("%s: %u\n", label, n); }
static void format(const char *text, const char *const *name) { printf(text, *name); }
static void say(const char *text) { puts(text); }

void test(unsigned *out, const unsigned *in) {
  const char *colours[] = {"red", "green", "blue"};
  show(parity(in[0]), in[0]);
  show(parity(in[1]), in[1]);
  format("[%s]\n", &colours[in[0]]);
  say("done");
}

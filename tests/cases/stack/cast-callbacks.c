// Callbacks with fewer or more parameters, an ignored result, and an integer for a pointer; one of them is in the heap.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// FLAGS: --entry test --check-bounds
// EXPECT: 5 20 307 41 9 12
void *malloc(unsigned long);
typedef void (*Visit)(unsigned *, void *);

static void set_five(unsigned *p) { *p = 5; }
static unsigned set_twenty(unsigned *p, void *unused) { return *p = 20; }
static void add_number(unsigned *p, int number) { *p = 300 + number; }
static void optional(unsigned *p, void *flag, unsigned *more) { *p = flag ? 41 : *more; }
static void set_nine(unsigned *p) { *p = 9; }

static const Visit table[] = {(Visit)set_five, (Visit)set_twenty, (Visit)add_number, (Visit)optional};

struct Handler { long count; Visit visit; };
__attribute__((noinline)) static void fire(volatile struct Handler *handler, unsigned *p) { handler->visit(p, 0); }

__attribute__((noinline, weak)) unsigned triple(unsigned x) { return 3 * x; }

void test(unsigned *out, const unsigned *in) {
  for (unsigned i = 0; i < in[3]; i++) table[i](out + i, (void *)7);
  volatile struct Handler *handler = malloc(sizeof *handler);
  handler->count = in[0];
  handler->visit = (Visit)set_nine;
  fire(handler, out + 4);
  out[5] = ((unsigned (*)(unsigned, unsigned))triple)(in[3], in[4]);
}

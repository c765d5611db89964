// x86 allows misaligned accesses, however the pointer has travelled. The bytes of `in` are 1 0 0 0 2 0 0 0 and so on.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0x02000000 0x30000 0x400 0x05000000 0x60000 0x700 0x22334400 0x11 77
#define APART __attribute__((noinline)) static
void *malloc(unsigned long);

struct Reader { const char *at; };
APART void skip(struct Reader *reader, unsigned bytes) { reader->at += bytes; }
APART unsigned word(const struct Reader *reader) { return *(const unsigned *)reader->at; }
APART unsigned word_in_heap(const volatile struct Reader *reader) { return *(const unsigned *)reader->at; }
APART char *after(const void *start, unsigned bytes) { return (char *)start + bytes; }
APART unsigned at_address(unsigned long address) { return *(const unsigned *)address; }

struct Header { unsigned kind, length; };
APART struct Header copy(const struct Header *header) { return *header; }

struct Node { struct Node *next; unsigned value; };
static char arena[64];

void test(unsigned *out, const unsigned *in) {
  struct Reader reader = {(const char *)in};
  skip(&reader, in[0]);
  out[0] = word(&reader);

  volatile struct Reader *in_heap = malloc(sizeof *in_heap);
  in_heap->at = after(in, in[5]);
  out[1] = word_in_heap(in_heap);
  out[2] = at_address((unsigned long)in + in[10]);

  union { float number; unsigned bits; } punned = {*(volatile float *)after(in, in[12])};
  out[3] = punned.bits;
  out[4] = copy((const struct Header *)after(in, in[13])).length;
  out[5] = *(const unsigned *)after(in, in[22]);
  *(unsigned *)after(out, in[24]) = 0x11223344;

  volatile struct Node *first = (struct Node *)after(arena, in[0]), *second = (struct Node *)after(arena, in[18]);
  first->next = (struct Node *)second;
  second->value = 77;
  out[8] = first->next->value;
}

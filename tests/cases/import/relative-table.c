// At -O2, position-independent code keeps the distances to these strings and rows, and not their addresses.
// BUILD: clang-22 -target x86_64-linux-gnu -fPIC -O2
// FLAGS: --entry test
// EXPECT: 103 98 6
__attribute__((noinline)) static const char *name(unsigned colour) {
  switch (colour) {
  case 0: return "red";
  case 1: return "green";
  case 2: return "blue";
  case 3: return "white";
  default: return "?";
  }
}

static const unsigned narrow[] = {1, 2, 1}, wide[] = {1, 4, 6, 4, 1};
static const unsigned *const rows[] = {narrow, wide + 1, narrow + 1};

void test(unsigned *out, const unsigned *in) {
  out[0] = *name(in[0]);
  out[1] = *name(in[1]);
  out[2] = rows[in[0]][in[0]];
}

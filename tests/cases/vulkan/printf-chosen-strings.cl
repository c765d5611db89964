// A format that the optimiser chose, and strings from a table of rows and from one of pointers.
// TARGETS: vulkan
// BUILD: clang-22 -O2
// RUN: test
// PRINTS: odd 2
// PRINTS: green south
constant char colours[3][6] = {"red", "green", "blue"};
constant char *constant ways[3] = {"north", "east", "south"};

kernel void test(global uint *out, global uint *in) {
  if (in[0] & 1) printf("odd %u\n", in[1]);
  else printf("even %u\n", in[1]);
  printf("%s %s\n", colours[in[0]], ways[in[1]]);
}

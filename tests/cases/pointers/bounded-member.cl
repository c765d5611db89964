// A struct keeps its type where the index into its array is bounded by a mask or a loop.
// BUILD: clang-22 -O1
// LOWERED[vulkan]: 0 flat
// EXPECT: 3 9
typedef struct { short tag; float weights[8]; uint count; } Bag;

__attribute__((noinline)) static void fill(Bag *bag, global uint *in) {
  for (int i = 0; i < 8; i++) bag->weights[i] = in[i];
  bag->count = 9;
}

kernel void test(global uint *out, global uint *in) {
  Bag bag;
  fill(&bag, in);
  out[0] = bag.weights[in[9] & 7];
  out[1] = bag.count;
}

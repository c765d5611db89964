// An image is chosen at run time, and passed to a helper.
// TARGETS: vulkan
// ARG: image 2d 1,1 rgba u32 1..5
// ARG: image 2d 1,1 rgba u32 5..9
// ARG: buffer 0 1
// EXPECT: 1 5
// BUILD: clang-22 -O1
__attribute__((noinline)) static uint red(read_only image2d_t image) { return read_imageui(image, (int2)0).x; }

kernel void test(read_only image2d_t a, read_only image2d_t b, global uint *choices) {
  for (int i = 0; i < 2; i++) choices[i] = choices[i] ? red(b) : red(a);
}

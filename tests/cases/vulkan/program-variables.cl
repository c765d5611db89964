// A variable keeps its value from one launch to the next.
// BUILD: clang-22 -cl-std=CL2.0 -O0
// BUILD: clang-22 -cl-std=CL2.0 -O2
// TARGETS: vulkan
// RUN: test
// EXPECT: 1 12
// RUN: test
// EXPECT: 2 15
global char launches;
global int totals[] = {5, 10};
global int *global current = totals + 1;
constant int steps[] = {1, 2, 3};

kernel void test(global int *out, global int *in) {
  out[0] = ++launches;
  out[1] = *current += steps[launches];
}

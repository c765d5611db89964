// x86-64 passes a pair of floats as a double, which WebGPU lacks.
// TARGETS: webgpu
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// FLAGS: --entry test
// ARG: buffer f32 1.5 2
// EXPECT: 4 3
typedef float float2 __attribute__((ext_vector_type(2)));

__attribute__((noinline)) static float2 swap_and_double(float2 pair) { return pair.yx * 2; }

extern "C" void test(float2 *pair) { *pair = swap_and_double(*pair); }

// A vector, a complex number and a struct with a pointer keep their own types, whatever carries them.
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -g
// BUILD: clang-22 -target aarch64-linux-gnu -O2 -g
// BUILD: clang-22 -target riscv64-linux-gnu -O0 -g
// FLAGS: --entry test
// TARGETS: vulkan
// RUN: test
// ARG: buffer f32 0 0 5
// EXPECT: f32 2 4 6
// ARG: value f32 1 2
// ARG: value f64 3 4
// ARG: value u64 0 2
// POINTER: 0 @0+0
typedef float float2 __attribute__((ext_vector_type(2)));
typedef struct { float *start; unsigned long length; } Span;

void test(float *out, float2 pair, _Complex double number, Span span) {
  out[0] = pair.y;
  out[1] = __imag__ number;
  span.start[span.length] += 1;
}

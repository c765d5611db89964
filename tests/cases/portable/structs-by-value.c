// BUILD: clang-22 -target x86_64-linux-gnu -O2 -g
// BUILD: clang-22 -target x86_64-linux-gnu -O0 -g
// BUILD: clang-22 -target aarch64-linux-gnu -O2 -g
// BUILD: clang-22 -target aarch64-linux-gnu -O0 -g
// Each struct is one argument, which a calling convention splits, or passes behind a pointer. Each invocation has a copy.
// FLAGS: --entry test
// RUN: test global=2
// ARG: buffer 0*2
// EXPECT: 1127 1127
// ARG: value f32 1 2
// ARG: value u32 4 f32 20 u32 100
// ARG: value 1000 0 0 0 0
typedef struct { float x, y; } Pair;
typedef struct { unsigned count; float scale; unsigned bias; } Mixed;
typedef struct { unsigned words[5]; } Large;

unsigned long spv_global_id(unsigned);

void test(unsigned *out, Pair pair, Mixed mixed, Large large) {
  large.words[spv_global_id(0) + 1] += large.words[0];
  out[spv_global_id(0)] = pair.x + pair.y + mixed.count + mixed.scale + mixed.bias + large.words[1] + large.words[2];
}

// An aligned struct of four floats is one load and one store, even through the copy that clang leaves.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -O2
// FLAGS:
// FLAGS: --with shaderUntypedPointers
// ARG: buffer f32 0*8
// EXPECT: 0 0 0 0 6 6 7 8
// ARG: buffer f32 1..9
// ARG: value 1
// ASM-COUNT: 1 OpStore
// ASM: OpTypeVector ... 4
struct __attribute__((aligned(16))) float4 { float x, y, z, w; };
extern "C" __attribute__((global)) void test(float *to, const float *from, int i) {
  float4 v = reinterpret_cast<const float4 *>(from)[i];
  v.x += from[0];
  reinterpret_cast<float4 *>(to)[i] = v;
}

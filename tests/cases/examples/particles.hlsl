// TARGETS: vulkan
// RUN: main
// ARG: buffer f32 0 10 2 0  1 1 0 -2  7 7 7 7
// EXPECT: 1 8 2 -4  1 2 0 3  7 7 7 7
// ARG: buffer f32 0 -8 0.5 u32 2
#include "../../../examples/particles.hlsl"

// RUN: scale global=4
// ARG: buffer f32 1 2 3 4
// EXPECT: 2 4 6 8
// ARG: value f32 2
#include "../../../examples/scale.cl"

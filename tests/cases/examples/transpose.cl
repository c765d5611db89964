// RUN: transpose global=16,8 local=8,8
// ARG: buffer f32 0*18
// EXPECT: 0 9 1 10 2 11 3 12 4 13 5 14 6 15 7 16 8 17
// ARG: buffer f32 0..18
// ARG: value 9
// ARG: value 2
// REFLECTION-NOT: scalarBlockLayout
#include "../../../examples/transpose.cl"

// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -fno-exceptions -O0
// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -fno-exceptions -O2
// FLAGS: --entry distances
// RUN: distances global=2
// ARG: buffer f32 0 0
// EXPECT: ulp=8 3 1
// ARG: buffer f32 3 4 10 -3
// ARG: value 2
#include "../../../examples/shapes.cpp"

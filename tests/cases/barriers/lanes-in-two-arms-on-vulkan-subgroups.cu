// TARGETS: short-warp
// RUN: test global=16 local=16
// EXPECT: 204 101 202 103 208 105 206 107 212 109 210 111 216 113 214 115
#include "lanes-in-two-arms.cu"

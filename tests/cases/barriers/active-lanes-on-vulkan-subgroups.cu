// TARGETS: short-warp
// RUN: test global=16 local=16
// EXPECT: 16 312*2 6972 16 312 201 11153 16*2 11153 11079 16 312*2 6972
#include "active-lanes.cu"

// BUILD: clang-22 -target x86_64-linux-gnu -O0
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry histogram
// RUN: histogram global=16 local=8
// ARG: buffer 0*26
// EXPECT: 31 1 0*23 9
// ARG: buffer u8 97*30 65 98 32 33 33 122*9
// ARG: value 44
#include "../../../examples/histogram.c"

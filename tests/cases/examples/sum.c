// BUILD: clang-22 -target x86_64-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -O0
// BUILD: clang-22 -target x86_64-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -O2
// RUN: sum global=128 local=64
// ARG: buffer 0
// EXPECT: 4950
// ARG: buffer 0..100
// ARG: value 100
#include "../../../examples/sum.cu"

// FLAGS: --entry median
// RUN: median global=8
// ARG: buffer i32 0*7
// EXPECT: 5 5 5 3 3 3 3
// ARG: buffer i32 5 90 1 7 -40 3 3
// ARG: value 7
include!("../../../examples/median.rs");

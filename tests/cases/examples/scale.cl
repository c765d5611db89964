// RUN: scale global=4
// ARG: buffer f32 1 2 3 4
// EXPECT: 2 4 6 8
// ARG: value f32 2
kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }

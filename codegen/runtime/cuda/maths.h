// What the special functions are built from. The compiler lowers these names as it does a program's own.
#pragma once

#include "../runtime.h"

double erf(double), erfc(double), exp(double), log(double), sin(double), cos(double), cbrt(double), hypot(double, double);

#define fabs __builtin_fabs
#define sqrt __builtin_sqrt
#define fma __builtin_fma
#define INFINITY __builtin_inf()
#define NAN __builtin_nan("")
#define PI 3.14159265358979323846

// The function that CUDA calls `name`. `stage1_builtins/cuda/maths.rs` looks it up, for `float` too.
#define FUNCTION(name, ...) DEFINE("maths." #name, double, name##_of, __VA_ARGS__)

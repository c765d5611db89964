// What these functions are built from. The compiler lowers each call as it does a program's own.
#pragma once

#include "../floats.h"

#define atan2 F(__builtin_atan2)
#define cbrt F(__builtin_cbrt)
#define cos F(__builtin_cos)
#define cosh F(__builtin_cosh)
#define erf F(__builtin_erf)
#define erfc F(__builtin_erfc)
#define exp F(__builtin_exp)
#define fmax F(__builtin_fmax)
#define hypot F(__builtin_hypot)
#define log F(__builtin_log)
#define log1p F(__builtin_log1p)
#define sin F(__builtin_sin)
#define sinh F(__builtin_sinh)
#define tan F(__builtin_tan)

#define PI ((T)3.14159265358979323846)
#define LOG_2 ((T)0.69314718055994530942)
#define HALF ((T)0.5)

// The function that CUDA calls `name`. `codegen/front/src/cuda/maths.rs` looks it up.
#define FUNCTION(name, ...) DEFINE("maths." #name WIDTH_SUFFIX, T, name##_of, __VA_ARGS__)

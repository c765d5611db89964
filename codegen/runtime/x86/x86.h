// The tables of x86's instructions. Each row defines one of LLVM's intrinsics by what it does to the lanes.
//
// The row `sse2.pavg.b` is the function `x86.sse2.pavg.b`, which stands in for `llvm.x86.sse2.pavg.b`. A row that
// starts with `asm` is an instruction that has no intrinsic, and that `infer/import/src/assembly` may name.
#pragma once

#include "../runtime.h"

#define VECTOR(name, lane) typedef lane name __attribute__((vector_size(16)))
VECTOR(I8, signed char);
VECTOR(U8, u8);
VECTOR(I16, short);
VECTOR(U16, u16);
VECTOR(I32, int);
VECTOR(U32, u32);
VECTOR(I64, long long);
VECTOR(U64, u64);
VECTOR(F32, float);
VECTOR(F64, double);

#define LANES(vector) (int)(sizeof(vector) / sizeof((vector)[0]))
#define EACH_LANE(vector) _Pragma("unroll") for (int i = 0; i < LANES(vector); i++)

#define PASTE(left, right) left##right
#define NUMBERED(number) PASTE(instruction, number)
#define NAMED(symbol, result, name, ...) DEFINE(symbol, result, name, __VA_ARGS__)
#define INSTRUCTION(name, result, ...) NAMED("x86." name, result, NUMBERED(__COUNTER__), __VA_ARGS__)

// `value` is the whole result.
#define WHOLE(name, result, value, ...)                                                                                \
    INSTRUCTION(name, result, __VA_ARGS__) { return value; }

// `lane` is lane `i` of the result.
#define BY_LANE(name, result, lane, ...)                                                                               \
    INSTRUCTION(name, result, __VA_ARGS__) {                                                                           \
        result lanes = {0};                                                                                            \
        EACH_LANE(lanes) lanes[i] = lane;                                                                              \
        return lanes;                                                                                                  \
    }

// `lane` is the first lane of the result, and the others are those of `a`.
#define LOW_LANE(name, result, lane, ...) BY_LANE(name, result, i == 0 ? lane : a[i], __VA_ARGS__)

// Bit `i` of the result is `bit`.
#define BY_BIT(name, bit, ...)                                                                                         \
    INSTRUCTION(name, int, __VA_ARGS__) {                                                                              \
        int bits = 0;                                                                                                  \
        EACH_LANE(a) bits |= (bit) << i;                                                                               \
        return bits;                                                                                                   \
    }

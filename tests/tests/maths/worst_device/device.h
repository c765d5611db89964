// A device that is as bad as Vulkan allows, for `codegen/runtime/elementary` to run on.
#pragma once

#include "floats.h"

static bool splits_fma;
// Changes which operands get which errors.
static u32 salt;

static u64 hash(u64 word) {
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

// Both operands and results.
static void flush_subnormals(bool flushes) {
#if __x86_64__
    __builtin_ia32_ldmxcsr(flushes ? 0x9fc0 : 0x1f80);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"((u64)flushes << 24));
#endif
}

static double last_place_of_float(double x) {
    return __builtin_bit_cast(double, __builtin_bit_cast(u64, x) & 0x7ffull << 52) * 0x1p-23;
}

// A float within `error` of the exact result. Three in four are the furthest such float, to one side or the other.
static float estimate(float operand, double exact, double error) {
    u64 noise = hash(__builtin_bit_cast(u32, operand) | (u64)salt << 32);
    double offset = error * (noise % 4 == 0 ? (int)(noise >> 32) * 0x1p-31 : noise & 4 ? 1 : -1);
    float result = exact + offset;
    if (!(__builtin_fabs((double)result - exact) > error)) return result;
    return __builtin_bit_cast(float, __builtin_bit_cast(u32, result) + ((offset > 0) == (result > 0) ? -1 : 1));
}

// Where Vulkan gives no bound, the result is any bits.
static float garbage(float x) { return __builtin_bit_cast(float, (u32)hash(__builtin_bit_cast(u32, x) + salt)); }

#define INSTRUCTION static __attribute__((overloadable, const))

INSTRUCTION float native_recip(float x) {
    if (!(fabs(x) >= 0x1p-126f && fabs(x) <= 0x1p126f)) return garbage(x);
    double exact = 1 / (double)x;
    return estimate(x, exact, 2.5 * last_place_of_float(exact));
}

INSTRUCTION float native_rsqrt(float x) {
    if (!(x >= 0x1p-126f && x < __builtin_inff())) return garbage(x);
    double exact = 1 / __builtin_sqrt((double)x);
    return estimate(x, exact, 2 * last_place_of_float(exact));
}

INSTRUCTION float native_exp2(float x) {
    if (!(fabs(x) < 126)) return garbage(x);
    double exact = __builtin_exp2((double)x);
    return estimate(x, exact, (3 + 2 * fabs((double)x)) * last_place_of_float(exact));
}

INSTRUCTION float native_log2(float x) {
    if (!(x >= 0x1p-126f && x < __builtin_inff())) return garbage(x);
    double exact = __builtin_log2((double)x);
    return estimate(x, exact, x >= 0.5f && x <= 2 ? 0x1p-21 : 3 * last_place_of_float(exact));
}

INSTRUCTION T mad(T x, T y, T z) { return splits_fma ? x * y + z : fma(x, y, z); }
INSTRUCTION Bits mul_hi(Bits x, Bits y) { return (unsigned __int128)x * y >> FLOAT_BITS; }

// Exact decimal numbers, through which floats are printed and parsed. Halving one is multiplying it by five and moving
// its point, so no step rounds, and none needs a device's doubles.
#pragma once

#include "../runtime.h"

enum { LIMB = 1000000000, LIMB_DIGITS = 9 };

// No float is halfway between two others past this many digits, so the rest only matter by not being zero.
enum { MOST_DIGITS = 770 };

// The value is `limbs × 10^exponent`, with the lowest limb first. There is room for `MOST_DIGITS` times 5^1024.
typedef struct {
    int count, exponent;
    u32 limbs[170];
} Decimal;

static void multiply_add(Decimal *number, u32 factor, u32 addend) {
    u64 carry = addend;
    for (int i = 0; i < number->count || carry != 0; i++) {
        if (i == number->count) number->limbs[number->count++] = 0;
        carry += (u64)number->limbs[i] * factor;
        number->limbs[i] = carry % LIMB;
        carry /= LIMB;
    }
}

static u32 power(u32 base, int exponent) {
    u32 result = 1;
    while (exponent-- > 0) result *= base;
    return result;
}

static void scale_by_power_of_two(Decimal *number, int exponent) {
    // 5^13 is the greatest such power in a word.
    for (int left = exponent < 0 ? -exponent : exponent; left > 0; left -= 13)
        multiply_add(number, power(exponent < 0 ? 5 : 2, left < 13 ? left : 13), 0);
    if (exponent < 0) number->exponent += exponent;
}

// The digit that counts `10^place`.
__attribute__((noinline)) static u32 digit_at(const Decimal *number, int place) {
    u32 index = place - number->exponent;
    if (index >= (u32)number->count * LIMB_DIGITS) return 0;
    return number->limbs[index / LIMB_DIGITS] / power(10, index % LIMB_DIGITS) % 10;
}

// The place of the first digit, which is 0 for zero.
static int highest_place(const Decimal *number) {
    if (number->count == 0) return 0;
    int place = number->exponent + (number->count - 1) * LIMB_DIGITS;
    for (u32 top = number->limbs[number->count - 1]; top >= 10; top /= 10) place++;
    return place;
}

static bool has_digits_below(const Decimal *number, int place) {
    int digits = place - number->exponent;
    for (int i = 0; i < number->count && digits > 0; i++, digits -= LIMB_DIGITS)
        if (number->limbs[i] % power(10, digits < LIMB_DIGITS ? digits : LIMB_DIGITS) != 0) return true;
    return false;
}

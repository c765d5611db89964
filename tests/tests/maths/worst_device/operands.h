// The operands of each trial: edges in every combination, then a sweep over all floats beside seeded numbers.
#pragma once

#include "device.h"

typedef struct {
    T a, b, c;
    int n;
} Operands;

// It has at least 11 more bits than `T`.
#if FLOAT_BITS == 32
typedef double Real;
#define HOST(name) __builtin_##name
#else
typedef long double Real;
#define HOST(name) __builtin_##name##l
#endif

static u64 seed;
static u64 random_word() { return hash(seed += 0x9e3779b97f4a7c15); }
static int random_within(int limit) { return (int)(random_word() % (2 * limit + 1)) - limit; }
static Real random_fraction() { return (long long)random_word() * (Real)0x1p-63; }

// Each is taken with both signs, and so are the numbers next to it.
static const T EDGES[] = {
    0, LEAST_NORMAL, LEAST_NORMAL / EPSILON, (T)0x1p-126, EPSILON, HALF, 1, 2, 3, 1 / EPSILON, (T)0x1p126, INFINITY,
};
static const int INTEGERS[] = {0, 1, -1, 2, -2, 3, -3, 127, -150, 1024, (1 << 24) + 1, __INT_MAX__, -__INT_MAX__ - 1};
enum { EDGE_COUNT = 6 * sizeof EDGES / sizeof *EDGES, EDGE_TRIALS = EDGE_COUNT * EDGE_COUNT * EDGE_COUNT };

static T edge(u64 index) {
    index %= EDGE_COUNT;
    return negated_if(index & 1, from_bits(to_bits(EDGES[index / 6]) + index / 2 % 3 - 1));
}

static Operands edge_operands(u64 trial) {
    u64 rest = trial / EDGE_COUNT;
    int n = INTEGERS[rest % (sizeof INTEGERS / sizeof *INTEGERS)];
    return (Operands){edge(trial), edge(rest), edge(rest / EDGE_COUNT), n};
}

// Runs of ones and of zeros make ties and carries common.
static T random_number() {
    u64 choice = random_word();
    Bits run = (HIDDEN_BIT - 1) >> (choice >> 8) % FRACTION_BITS;
    Bits noise = random_word();
    Bits with_runs[] = {noise & ~run, noise | run, noise & (run | SIGN_BIT), noise | (HIDDEN_BIT - 1 - run)};
    Bits bits = choice & 4 ? noise : with_runs[choice % 4];
    int exponent = (int[]){random_within(2), random_within(10), random_within(70), random_within(BIAS)}[choice / 8 % 4];
    return from_bits((bits & ~INFINITY_BITS) | (Bits)(exponent + BIAS) << FRACTION_BITS);
}

// As `trial` goes up to 2^32 / `stride`, a float `a` takes one of each `stride` values. A double is only seeded.
static Operands swept_operands(u64 trial, u64 stride, bool needs_others) {
    Operands x = {BY_WIDTH(from_bits(trial * stride + hash(trial) % stride), random_number())};
    if (needs_others) x = (Operands){x.a, random_number(), random_number(), (int)random_word() >> random_word() % 32};
    return x;
}

// The rest make hard cases, of every other trial.

static u64 inverse_of_odd(u64 odd) {
    u64 inverse = odd;
    for (int i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
    return inverse;
}

// Solves (2q + 1) b = a 2^k + d for a small d, so that a / b is as near a tie as a quotient can be.
static void near_tied_quotient(Operands *x) {
    u64 divisor = to_bits(x->b) % HIDDEN_BIT | HIDDEN_BIT | 1;
    int distance = random_within(8) | 1;
    u64 tie = distance * inverse_of_odd(divisor) % (4 * HIDDEN_BIT);
    u64 dividend = ((unsigned __int128)tie * divisor - distance) / (4 * HIDDEN_BIT);
    x->a = HOST(ldexp)(dividend, random_within(BIAS) - FRACTION_BITS);
    x->b = from_bits(to_bits(x->b) | 1);
}

// Solves (2s + 1)^2 = a 2^k + d in the same way, by Hensel's lifting.
static void near_tied_root(Operands *x) {
    long long distance = 8 * random_within(BY_WIDTH(16, 4096)) + 1;
    u64 tie = 1;
    for (int bit = 3; bit < FRACTION_BITS + 3; bit++) tie += ((tie * tie - distance) >> bit & 1) << (bit - 1);
    tie = 4 * HIDDEN_BIT - tie % (2 * HIDDEN_BIT);
    x->a = HOST(ldexp)((Real)tie * tie, 2 * random_within(70) - 2 * FRACTION_BITS);
}

// The addend cancels the product, or its error, or moves it to a tie.
static void near_tied_sum(Operands *x) {
    T product = x->a * x->b;
    T error = fma(x->a, x->b, -product);
    T half_place = from_bits(to_bits(product) & INFINITY_BITS) * EPSILON / 2;
    T shifted = HOST(ldexp)((Real)product, random_within(2 * FRACTION_BITS + 4));
    T addend = (T[]){-product, -error, half_place - error, shifted}[random_word() % 4];
    x->c = from_bits(to_bits(addend) + random_within(1));
}

static void near_quadrant(Operands *x) {
    x->a = (random_word() >> (32 + random_word() % 32)) * (Real)1.57079632679489661923132169163975144L;
}

static void across_exponents(Operands *x) { x->a = random_fraction() * (BIAS + FRACTION_BITS + 3); }

static void finite_power(Operands *x) {
    x->a = fabs(random_number());
    x->b = random_fraction() * (BIAS + FRACTION_BITS + 3) / HOST(log2)((Real)x->a);
    x->n = fabs(x->b) < (T)2e9 ? x->b : 1;
}

static void nearby_sizes(Operands *x) {
    x->a = random_number();
    x->b = HOST(ldexp)((Real)x->a * random_fraction(), random_within(4));
}

static void near_multiple(Operands *x) {
    x->a = from_bits(to_bits(x->b * (T)(random_word() >> (16 + random_word() % 48))) + random_within(1));
}

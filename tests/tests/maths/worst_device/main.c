// Compares each function with the host's, prints its largest error, and fails if that is over its bound.
//
//     check STRIDE [FUNCTION...]
//
// The library's sources are compiled into this file, after `device.h`. Every trial runs with subnormal numbers kept
// and flushed, and unless `FUSED` with `mad` fused and split.

#pragma clang diagnostic ignored "-Wdouble-promotion"

#include "functions.h"

int printf(const char *, ...), fflush(void *);

typedef struct {
    const char *name;
    double bound;
    T (*on_device)(Operands);
    Real (*on_host)(Operands);
    bool takes_several;
    void (*harden)(Operands *);
} Function;

#define OPERANDS                                                                                                       \
    [[maybe_unused]] T a = x.a, b = x.b, c = x.c;                                                                      \
    [[maybe_unused]] Real A = (Real)a, B = (Real)b, C = (Real)c;                                                       \
    [[maybe_unused]] int n = x.n;
#define DEFINE_CALLS(name, bound, call, host, ...)                                                                     \
    static T name##_on_device(Operands x) { OPERANDS return call; }                                                    \
    static Real name##_on_host(Operands x) { OPERANDS return (Real)(host); }
FUNCTIONS(DEFINE_CALLS)

#define LIST(name, bound, call, host, ...)                                                                             \
    {#name, bound, name##_on_device, name##_on_host, mentions(#call, 'b') || mentions(#call, 'n'), __VA_ARGS__},

// Whether the letter is a word of the call.
static bool mentions(const char *call, char operand) {
    for (const char *at = call + 1; *at; at++) {
        if (*at == operand && !IS_LOWER(at[-1]) && !IS_LOWER(at[1])) return true;
    }
    return false;
}

// In ULP. An exact result with the wrong sign of zero is infinitely wrong, as is any other that should be exact.
static double error_of(const Function *function, T found, Real wanted, bool may_flush) {
    if (wanted != wanted || found != found) return (wanted != wanted) == (found != found) ? 0 : 1.0 / 0;
    if (function->bound == 0 || (wanted == 0 && found == 0)) return to_bits(found) == to_bits(wanted) ? 0 : 1.0 / 0;
    Real largest = (Real)from_bits(INFINITY_BITS - 1);
    wanted = HOST(fmax)(HOST(fmin)(wanted, largest), -largest);
    if (may_flush && found == 0 && fabs(wanted) < (Real)LEAST_NORMAL * (Real)(1 + 16 * EPSILON)) return 0;
    Real last_place = (Real)max(from_bits(to_bits(wanted) & INFINITY_BITS), LEAST_NORMAL) * (Real)EPSILON;
    return fabs(HOST(fmax)(HOST(fmin)((Real)found, largest), -largest) - wanted) / last_place;
}

static T flushed_if(bool flushes, T x) { return flushes && fabs(x) < LEAST_NORMAL ? copysign(0, x) : x; }

// Any subnormal operand may have been taken for zero, unless the function is exact.
static double error_with_flushes(const Function *function, Operands x, T found) {
    double least = 1.0 / 0;
    for (int chosen = 1; chosen < 8; chosen++) {
        Operands taken = {flushed_if(chosen & 1, x.a), flushed_if(chosen & 2, x.b), flushed_if(chosen & 4, x.c), x.n};
        least = min(least, error_of(function, found, function->on_host(taken), true));
    }
    return least;
}

typedef struct {
    double error;
    Operands x;
    T found;
} Worst;

enum { BATCH = 1024 };

static void try_batch(const Function *function, const Operands *operands, Worst *worst) {
    Real wanted[BATCH];
    T found[BATCH];
    for (int i = 0; i < BATCH; i++) wanted[i] = function->on_host(operands[i]);
    for (int mode = 0; mode < (FUSED ? 2 : 4); mode++) {
        bool flushes = mode & 1;
        splits_fma = mode & 2;
        salt++;
        flush_subnormals(flushes);
        for (int i = 0; i < BATCH; i++) found[i] = function->on_device(operands[i]);
        flush_subnormals(false);
        for (int i = 0; i < BATCH; i++) {
            if (to_bits(found[i]) == to_bits(wanted[i])) continue;
            double error = error_of(function, found[i], wanted[i], flushes);
            if (error > worst->error && flushes && function->bound > 0) {
                error = min(error, error_with_flushes(function, operands[i], found[i]));
            }
            if (error > worst->error) *worst = (Worst){error, operands[i], found[i]};
        }
    }
}

static bool passes(const Function *function, u64 stride) {
    u64 edge_trials = function->takes_several ? EDGE_TRIALS : EDGE_COUNT;
    u64 trials = edge_trials + (1ull << 32) / stride;
    Worst worst = {};
    seed = 0;
    for (u64 first = 0; first < trials; first += BATCH) {
        Operands operands[BATCH];
        for (u64 trial = first; trial < first + BATCH; trial++) {
            Operands *x = &operands[trial - first];
            bool is_edge = trial < edge_trials;
            *x = is_edge ? edge_operands(trial) : swept_operands(trial - edge_trials, stride, function->takes_several);
            if (!is_edge && function->harden && trial % 2) function->harden(x);
        }
        try_batch(function, operands, &worst);
    }
    bool is_within = worst.error <= function->bound;
    printf("%-16s %5.2f of %2g ULP in %llu trials", function->name, worst.error, function->bound, trials);
    if (!is_within) {
        printf(": WRONG at a = %a, b = %a, c = %a, n = %d, which gives %a for %a", (double)worst.x.a, (double)worst.x.b,
               (double)worst.x.c, worst.x.n, (double)worst.found, (double)function->on_host(worst.x));
    }
    printf("\n");
    fflush(NULL);
    return is_within;
}

int main(int count, char **arguments) {
    const Function functions[] = {FUNCTIONS(LIST)};
    int failures = 0;
    for (u32 i = 0; i < sizeof functions / sizeof *functions; i++) {
        bool is_chosen = count == 2;
        for (int k = 2; k < count; k++) is_chosen |= strcmp(arguments[k], functions[i].name) == 0;
        if (is_chosen) failures += !passes(&functions[i], strtoull(arguments[1], NULL, 10));
    }
    return failures > 0;
}

// Variadic arguments. The runtime is built once for all targets, and each has its own `va_list`. So these go through
// `codegen/lower/src/stack/variadics.rs`, which knows the program's target, and never through clang's own `va_arg`.
#pragma once

#include "../runtime.h"

// Each takes the address of a `va_list`.
int next_int(void *list) __asm__("llvm.va_arg.i32");
u64 next_long_long(void *list) __asm__("llvm.va_arg.i64");
double next_double(void *list) __asm__("llvm.va_arg.f64");
void *next_pointer(void *list) __asm__("llvm.va_arg.p0");

// Whether a parameter of the type `va_list` is the list's address. If not, it is the list itself.
bool lists_are_indirect(void) __asm__("llvm.va_is_indirect");
#define LIST_OF(parameter) (lists_are_indirect() ? (parameter) : (void *)&(parameter))

// Declares `list` as the address of this function's extra arguments. The room is enough for any target.
#define START(list)                                                                                                    \
    union {                                                                                                            \
        __builtin_va_list own;                                                                                         \
        u64 room[4];                                                                                                   \
    } storage;                                                                                                         \
    __builtin_va_start(storage.own, 0);                                                                                \
    void *list = &storage

// Reads the `hh`, `l` or such of a conversion, and gives the size of the integer that it names.
static inline u32 integer_size(const char **format) {
    u32 size = sizeof(int);
    for (char last = 0;; last = *(*format)++) {
        switch (**format) {
        case 'h': size /= 2; break;
        case 'l': size = last == 'l' ? sizeof(long long) : sizeof(long); break;
        case 'j': size = sizeof(long long); break;
        case 'z':
        case 't': size = sizeof(size_t); break;
        default: return size;
        }
    }
}

static inline void store_integer(void *to, u32 size, u64 value) {
    if (size == 1) *(u8 *)to = value;
    if (size == 2) *(u16 *)to = value;
    if (size == 4) *(u32 *)to = value;
    if (size == 8) *(u64 *)to = value;
}

static inline int read_count(const char **format) {
    int count = 0;
    while (IS_DIGIT(**format)) count = 10 * count + *(*format)++ - '0';
    return count;
}

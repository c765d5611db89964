// What the files of the runtime share. Nothing comes from the system's headers, so every machine builds the same code.
#pragma once

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;

#define NULL ((void *)0)
#define SIZE_MAX __SIZE_MAX__

enum { ENOMEM = 12, EINVAL = 22, ERANGE = 34 };

// The Itanium ABI's letter for `size_t`, in the names of C++ functions.
#if __SIZEOF_SIZE_T__ == 8
#define MANGLED_SIZE "m"
#else
#define MANGLED_SIZE "j"
#endif

// Defines a function whose symbol is no C identifier, or is built from parts. `name` is only for the reader.
#define DEFINE(symbol, result, name, ...)                                                                              \
    result name(__VA_ARGS__) __asm__(symbol);                                                                          \
    result name(__VA_ARGS__)

// Ends the invocation, and gives the host this text. The compiler reads it from each call, so no two may be merged.
__attribute__((noreturn, nomerge)) void __spv_panic(const char *cause);

// A program may bring its own allocator, which then serves these calls too.
void *malloc(size_t size);
void *aligned_alloc(size_t align, size_t size);
void *realloc(void *block, size_t size);
void free(void *block);

// The compiler expands these itself, in `codegen/front/src/libc`.
size_t strlen(const char *text);
size_t strnlen(const char *text, size_t limit);
char *strchr(const char *text, int character);
int memcmp(const void *left, const void *right, size_t size);
int strncmp(const char *left, const char *right, size_t limit);
int strcmp(const char *left, const char *right);

long long strtoll(const char *text, char **end, int base);
unsigned long long strtoull(const char *text, char **end, int base);
double strtod(const char *text, char **end);
float strtof(const char *text, char **end);
int strncasecmp(const char *left, const char *right, size_t limit);

int *__errno_location(void);
#define errno (*__errno_location())

// The classes of the "C" locale. These are macros so that tables can be built from them.
#define IS_IN(c, first, last) ((unsigned)((c) - (first)) <= (unsigned)((last) - (first)))
#define IS_UPPER(c) IS_IN(c, 'A', 'Z')
#define IS_LOWER(c) IS_IN(c, 'a', 'z')
#define IS_DIGIT(c) IS_IN(c, '0', '9')
#define IS_SPACE(c) ((c) == ' ' || IS_IN(c, '\t', '\r'))
#define TO_LOWER(c) (IS_UPPER(c) ? (c) + 32 : (c))
#define TO_UPPER(c) (IS_LOWER(c) ? (c) - 32 : (c))

// 36 for a character that is a digit in no base.
static inline u32 digit_of(u8 c) { return IS_DIGIT(c) ? c - '0' : IS_LOWER(c | 32) ? (c | 32) - 'a' + 10 : 36; }

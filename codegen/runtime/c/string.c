// `string.h` and `strings.h`, less the functions that the compiler expands itself.

#include "../runtime.h"

char *stpncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    __builtin_memcpy(to, from, length);
    __builtin_memset(to + length, 0, size - length);
    return to + length;
}

char *strncpy(char *to, const char *from, size_t size) {
    stpncpy(to, from, size);
    return to;
}

char *strncat(char *to, const char *from, size_t limit) {
    char *end = to + strlen(to);
    size_t length = strnlen(from, limit);
    __builtin_memcpy(end, from, length);
    end[length] = 0;
    return to;
}

char *strcat(char *to, const char *from) { return strncat(to, from, SIZE_MAX); }

size_t strlcpy(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (size > 0) {
        size_t copied = length < size ? length : size - 1;
        __builtin_memcpy(to, from, copied);
        to[copied] = 0;
    }
    return length;
}

size_t strlcat(char *to, const char *from, size_t size) {
    size_t used = strnlen(to, size);
    return used + strlcpy(to + used, from, size - used);
}

void *memccpy(void *to, const void *from, int last, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((((u8 *)to)[i] = ((const u8 *)from)[i]) == (u8)last) return (u8 *)to + i + 1;
    return NULL;
}

void bzero(void *to, size_t size) { __builtin_memset(to, 0, size); }

void explicit_bzero(void *to, size_t size) { __builtin_memset(to, 0, size); }

void bcopy(const void *from, void *to, size_t size) { __builtin_memmove(to, from, size); }

void *memrchr(const void *start, int byte, size_t size) {
    while (size-- > 0)
        if (((const u8 *)start)[size] == (u8)byte) return (u8 *)start + size;
    return NULL;
}

char *strrchr(const char *text, int character) { return memrchr(text, character, strlen(text) + 1); }

char *strchrnul(const char *text, int character) {
    while (*text != 0 && *text != (char)character) text++;
    return (char *)text;
}

void *memmem(const void *haystack, size_t size, const void *needle, size_t length) {
    for (size_t at = 0; length <= size - at; at++)
        if (memcmp((const u8 *)haystack + at, needle, length) == 0) return (u8 *)haystack + at;
    return NULL;
}

char *strstr(const char *haystack, const char *needle) {
    return memmem(haystack, strlen(haystack), needle, strlen(needle));
}

// How many characters at the start are in `set`, or are not.
static size_t span(const char *text, const char *set, bool is_inside) {
    size_t length = 0;
    while (text[length] != 0 && (*strchrnul(set, text[length]) != 0) == is_inside) length++;
    return length;
}

size_t strspn(const char *text, const char *set) { return span(text, set, true); }

size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text != 0 ? (char *)text : NULL;
}

char *strsep(char **rest, const char *separators) {
    char *token = *rest;
    if (token == NULL) return NULL;
    *rest = strpbrk(token, separators);
    if (*rest != NULL) *(*rest)++ = 0;
    return token;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    if (text == NULL) text = *rest;
    if (text == NULL) return NULL;
    *rest = text + strspn(text, separators);
    return **rest != 0 ? strsep(rest, separators) : NULL;
}

char *strtok(char *text, const char *separators) {
    static thread_local char *rest;
    return strtok_r(text, separators, &rest);
}

int strncasecmp(const char *left, const char *right, size_t limit) {
    for (size_t i = 0; i < limit; i++) {
        int difference = TO_LOWER((u8)left[i]) - TO_LOWER((u8)right[i]);
        if (difference != 0 || left[i] == 0) return difference;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, SIZE_MAX); }

// The only locale is "C", which orders text by its bytes.
int strcoll(const char *left, const char *right) { return strcmp(left, right); }

size_t strxfrm(char *to, const char *from, size_t size) { return strlcpy(to, from, size); }

int ffs(int bits) { return __builtin_ffs(bits); }

// With _FORTIFY_SOURCE, the headers call these. `room` is the size of the destination.
static void check(size_t needed, size_t room) {
    if (needed > room) __spv_panic("_FORTIFY_SOURCE found that a buffer is too small");
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
    check(size, room);
    return __builtin_memcpy(to, from, size);
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room) {
    check(size, room);
    return __builtin_memmove(to, from, size);
}

void *__memset_chk(void *to, int byte, size_t size, size_t room) {
    check(size, room);
    return __builtin_memset(to, byte, size);
}

char *__strcpy_chk(char *to, const char *from, size_t room) { return __memcpy_chk(to, from, strlen(from) + 1, room); }

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room) {
    check(size, room);
    return strncpy(to, from, size);
}

char *__strcat_chk(char *to, const char *from, size_t room) {
    check(strlen(to) + strlen(from) + 1, room);
    return strcat(to, from);
}

// What a process would provide. Each invocation is a thread, and the program never exits.

#include "../runtime.h"

int *__errno_location(void) {
    static thread_local int number;
    return &number;
}

// libstdc++ reads this to choose between atomic and plain counts of references.
const char __libc_single_threaded = 0;

const char __dso_handle = 0;

int atexit(void (*handler)(void)) { return 0; }

int __cxa_atexit(void (*destructor)(void *), void *object, void *library) { return 0; }

int __cxa_thread_atexit(void (*destructor)(void *), void *object, void *library) { return 0; }

char *getenv(const char *name) { return NULL; }

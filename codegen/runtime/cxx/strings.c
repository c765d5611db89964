// The one part of `std::string` that libstdc++, from release 13 on, leaves to its binary under every standard.

#include "../runtime.h"

#define METHOD(name) "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" name

// Replaces `removed` bytes at `place` by `added` bytes from the same string. `tail` bytes follow the removed ones.
DEFINE(METHOD("15_M_replace_coldEPc" MANGLED_SIZE "PKc" MANGLED_SIZE MANGLED_SIZE), void, replace_from_itself,
       void *string, char *place, size_t removed, const char *source, size_t added, size_t tail) {
    if (added <= removed) {
        __builtin_memmove(place, source, added);
        __builtin_memmove(place + added, place + removed, tail);
        return;
    }
    __builtin_memmove(place + added, place + removed, tail);
    // The part of the source that was in the tail has moved with it.
    size_t before_tail = source < place + removed ? place + removed - source : 0;
    size_t unmoved = before_tail < added ? before_tail : added;
    __builtin_memmove(place, source, unmoved);
    __builtin_memmove(place + unmoved, source + unmoved + (added - removed), added - unmoved);
}

// Recent releases of libstdc++ call this. Each way to take a string's own part is checked against a plain copy.
// BUILD: clang-22 -O2
// FLAGS: --entry test
// EXPECT: 441 0
void replace_cold(void *string, char *place, unsigned long removed, const char *source, unsigned long added,
                  unsigned long tail) __asm__("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE15_M_replace_coldEPcmPKcmm");

static bool is_right(unsigned size, unsigned place, unsigned removed, unsigned source, unsigned added) {
    char text[16];
    for (unsigned i = 0; i < size; i++) text[i] = i;
    replace_cold(nullptr, text + place, removed, text + source, added, size - place - removed);
    for (unsigned i = 0; i < size - removed + added; i++) {
        unsigned expected = i < place ? i : i < place + added ? source + i - place : i - added + removed;
        if (text[i] != expected) return false;
    }
    return true;
}

extern "C" void test(unsigned *out, const unsigned *in) {
    unsigned size = in[4];
    for (unsigned place = 0; place <= size; place++)
        for (unsigned removed = 0; place + removed <= size; removed++)
            for (unsigned source = 0; source <= size; source++)
                for (unsigned added = 0; source + added <= size; added++) {
                    out[0]++;
                    out[1] += !is_right(size, place, removed, source, added);
                }
}

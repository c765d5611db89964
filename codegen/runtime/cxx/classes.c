// Pure virtual functions and `dynamic_cast`, as the Itanium C++ ABI describes them.

#include "../runtime.h"

void __cxa_pure_virtual(void) { __spv_panic("it called a pure virtual function"); }

void __cxa_deleted_virtual(void) { __spv_panic("it called a deleted virtual function"); }

enum { NO_BASE, ONE_BASE, LISTED_BASES };

// Each `type_info` points two words into one of these tables. Its first virtual function would be there, but nothing
// calls that, so the word says what kind of type it is.
#define KIND(name, mangled, kind) const size_t name[] __asm__("_ZTVN10__cxxabiv1" mangled "_type_infoE") = {0, 0, kind}

KIND(of_classes, "17__class", NO_BASE);
KIND(of_derived_classes, "20__si_class", ONE_BASE);
KIND(of_multiply_derived_classes, "21__vmi_class", LISTED_BASES);
KIND(of_pointers, "19__pointer", NO_BASE);
KIND(of_functions, "20__function", NO_BASE);
KIND(of_enumerations, "16__enum", NO_BASE);

enum { IS_VIRTUAL = 1, IS_PUBLIC = 2, OFFSET_SHIFT = 8 };

typedef struct Type {
    const size_t *kind;
    const char *name;
    union {
        const struct Type *only_base;
        struct {
            u32 flags, base_count;
            struct {
                const struct Type *type;
                long offset_and_flags;
            } bases[];
        };
    };
} Type;

// The objects of one type that a search found. A virtual base is found once for each path to it.
typedef struct {
    char *address;
    bool is_ambiguous, is_public;
} Found;

typedef struct {
    const char *source;
    const Type *source_type, *wanted;
    // Those of the wanted type of which the source is a base, and all of that type.
    Found above_source, anywhere;
    bool source_is_public;
} Search;

static void note(Found *found, char *address, bool is_public) {
    found->is_ambiguous |= found->address != NULL && found->address != address;
    found->is_public |= is_public;
    found->address = address;
}

// `above` is the object of the wanted type that the path has passed through, if any. The flags say whether the path is
// public from the whole object, and from that one.
static void visit(Search *search, const Type *type, char *object, char *above, bool from_whole, bool from_above) {
    if (type == search->wanted) {
        note(&search->anywhere, object, from_whole);
        above = object, from_above = true;
    }
    if (type == search->source_type && object == search->source) {
        search->source_is_public |= from_whole;
        if (above != NULL) note(&search->above_source, above, from_above);
    }
    u32 count = *type->kind == LISTED_BASES ? type->base_count : *type->kind == ONE_BASE;
    for (u32 i = 0; i < count; i++) {
        bool is_listed = *type->kind == LISTED_BASES;
        long flags = is_listed ? type->bases[i].offset_and_flags : IS_PUBLIC, offset = flags >> OFFSET_SHIFT;
        // The offset of a virtual base is in the object's table.
        if (flags & IS_VIRTUAL) offset = *(const ptrdiff_t *)(*(const char **)object + offset);
        bool is_public = flags & IS_PUBLIC;
        const Type *base = is_listed ? type->bases[i].type : type->only_base;
        visit(search, base, object + offset, above, from_whole && is_public, from_above && is_public);
    }
}

void *__dynamic_cast(char *source, const Type *source_type, const Type *wanted, ptrdiff_t hint) {
    const struct { ptrdiff_t to_whole; const Type *type; } *table_start = *(void **)source, *header = table_start - 1;
    Search search = {source, source_type, wanted};
    visit(&search, header->type, source + header->to_whole, NULL, true, false);
    if (search.above_source.is_public && !search.above_source.is_ambiguous) return search.above_source.address;
    bool crosses = search.source_is_public && search.anywhere.is_public && !search.anywhere.is_ambiguous;
    return crosses ? search.anywhere.address : NULL;
}

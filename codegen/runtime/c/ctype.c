// `ctype.h` in the "C" locale, as functions and as the tables that glibc's macros read.

#include "../runtime.h"

#define IS_ALPHA(c) (IS_UPPER(c) || IS_LOWER(c))
#define IS_ALNUM(c) (IS_ALPHA(c) || IS_DIGIT(c))
#define IS_XDIGIT(c) (IS_DIGIT(c) || IS_IN((c) | 32, 'a', 'f'))
#define IS_PRINT(c) IS_IN(c, ' ', '~')
#define IS_GRAPH(c) IS_IN(c, '!', '~')
#define IS_BLANK(c) ((c) == ' ' || (c) == '\t')
#define IS_CNTRL(c) (IS_IN(c, 0, 31) || (c) == 127)
#define IS_PUNCT(c) (IS_GRAPH(c) && !IS_ALNUM(c))

int isalnum(int c) { return IS_ALNUM(c); }
int isalpha(int c) { return IS_ALPHA(c); }
int isascii(int c) { return IS_IN(c, 0, 127); }
int isblank(int c) { return IS_BLANK(c); }
int iscntrl(int c) { return IS_CNTRL(c); }
int isdigit(int c) { return IS_DIGIT(c); }
int isgraph(int c) { return IS_GRAPH(c); }
int islower(int c) { return IS_LOWER(c); }
int isprint(int c) { return IS_PRINT(c); }
int ispunct(int c) { return IS_PUNCT(c); }
int isspace(int c) { return IS_SPACE(c); }
int isupper(int c) { return IS_UPPER(c); }
int isxdigit(int c) { return IS_XDIGIT(c); }
int toascii(int c) { return c & 127; }
int tolower(int c) { return TO_LOWER(c); }
int toupper(int c) { return TO_UPPER(c); }

// The bits are glibc's, on a little-endian machine.
#define CLASSES(c)                                                                                                     \
    (IS_BLANK(c) | IS_CNTRL(c) << 1 | IS_PUNCT(c) << 2 | IS_ALNUM(c) << 3 | IS_UPPER(c) << 8 | IS_LOWER(c) << 9 |      \
     IS_ALPHA(c) << 10 | IS_DIGIT(c) << 11 | IS_XDIGIT(c) << 12 | IS_SPACE(c) << 13 | IS_PRINT(c) << 14 |              \
     IS_GRAPH(c) << 15)

// A negative `char` maps to its unsigned twin, and EOF to itself.
#define UNSIGNED(c) ((c) < -1 ? (c) + 256 : (c))
#define LOWERED(c) TO_LOWER(UNSIGNED(c))
#define RAISED(c) TO_UPPER(UNSIGNED(c))

#define FOUR(f, c) f(c), f(c + 1), f(c + 2), f(c + 3)
#define SIXTEEN(f, c) FOUR(f, c), FOUR(f, c + 4), FOUR(f, c + 8), FOUR(f, c + 12)
#define SIXTY_FOUR(f, c) SIXTEEN(f, c), SIXTEEN(f, c + 16), SIXTEEN(f, c + 32), SIXTEEN(f, c + 48)
#define HALF(f, c) SIXTY_FOUR(f, c), SIXTY_FOUR(f, c + 64)

// A table is indexed from -128 to 255.
#define TABLE(name, type, entry)                                                                                       \
    const type *const *name(void) {                                                                                    \
        static const type table[] = {HALF(entry, -128), HALF(entry, 0), HALF(entry, 128)};                             \
        static const type *const origin = table + 128;                                                                 \
        return &origin;                                                                                                \
    }

TABLE(__ctype_b_loc, u16, CLASSES)
TABLE(__ctype_tolower_loc, int, LOWERED)
TABLE(__ctype_toupper_loc, int, RAISED)

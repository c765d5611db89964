// An indexed member is an array, and a choice between two offsets is a choice between two members.
// TARGETS: opencl
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -fno-strict-aliasing
// INFER: { i16, i16 } 12 bytes, members at 8, 10
// INFER: { i32, [4 x float] } 20 bytes, members at 0, 4
// INFER: 0 casts
struct samples { int count; float values[]; };
struct range { long id; short low, high; };

float sum(struct samples *s, long i) { return s->count + s->values[i] + s->values[3]; }
short bound(struct range *r, int is_low) { return is_low ? r->low : r->high; }

// Debug info's members stand, though the IR spells one otherwise, or a GEP chooses between two.
// TARGETS: opencl
// BUILD: clang-22 -O0 -g -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -g -target x86_64-linux-gnu
// INFER: %struct.pair = { i32*, float* }
// INFER: %struct.samples = { i32, [
// INFER-NOT: clashed
struct pair { int *whole; float *real; };
struct samples { int count; double values[]; };
struct outer { int id; struct { short x, y; } inner; };

void *either(struct pair *p, int is_whole) { return is_whole ? (void *)p->whole : (void *)p->real; }
double sample(struct samples *s, int i) { return s->values[i] + s->count; }
int height(struct outer *o) { return o->inner.y; }

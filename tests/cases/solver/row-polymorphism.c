// A helper that reads a common header joins neither of the structs that it is called with. One whose calls agree joins them.
// TARGETS: opencl
// BUILD: clang-22 -O2 -fno-strict-aliasing -fdiscard-value-names
// INFER-COUNT: 1 = { i64, double } 24 bytes, members at 8, 16
// INFER-COUNT: 1 = { i64, i32* } 24 bytes, members at 8, 16
// INFER-COUNT: 1 = { float, i32, i16 }
// INFER: @size : ∀r. { 8: i64 | r }* -> i64
// VALID:
struct header { long kind, size; };
struct scale { struct header header; double factor; };
struct table { struct header header; int *cells; };
struct pen { long id; float width; int colour; short cap; };

__attribute__((noinline)) long size(struct header *header) { return header->size + 1; }
double scaled(struct scale *scale) { return size(&scale->header) * scale->factor; }
long first(struct table *table) { return size(&table->header) + *table->cells; }

__attribute__((noinline)) float width(struct pen *pen) { return pen->width * 2; }
float coloured(struct pen *pen) { return width(pen) + pen->colour; }
float capped(struct pen *pen) { return width(pen) + pen->cap; }

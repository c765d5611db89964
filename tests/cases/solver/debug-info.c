// Debug info gives every member, with its pointee, whatever the code uses. A union has the scalars of all its variants.
// TARGETS: opencl
// BUILD: clang-22 -O2 -g -fno-strict-aliasing -target x86_64-linux-gnu
// INFER: %struct.cell = { [3 x %struct.point], i16, %struct.cell*, %struct.point**, %struct.value, %s1 }
// INFER: %struct.value = { double, i16 } 16 bytes, members at 0, 10; clashed at 0
// INFER-NOT: clashed at 0, 10
// INFER: %struct.point* @corner(%struct.cell* %
// VALID:
struct point { float x, y; };
union value { double real; struct { int low; char padding[6]; short high; } parts; };
struct cell {
  struct point corners[3];
  short colour;
  struct cell *next;
  struct point **others;
  union value value;
  unsigned char is_open : 1, is_marked : 1;
};

struct point *corner(struct cell *cell) { return cell->is_marked ? 0 : &cell->corners[2]; }

// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test
// REFUSED: compile with full debug info (-g), or pass a pointer
typedef struct { float x, y, z; } Point;

void test(float *out, Point point) { *out = point.x + point.z; }

// Finds each point's distance to the nearest shape of a scene, through virtual calls.
//   clang-22 -O2 -fno-exceptions -c -emit-llvm shapes.cpp -o shapes.bc
//   spv-compile shapes.bc --entry distances --target vulkan -o shapes.spv
#include <stddef.h>

extern "C" size_t spv_global_id(unsigned axis);

namespace {
struct Point {
  float x, y;
};

struct Shape {
  virtual float distance(Point point) const = 0;
};

struct Circle : Shape {
  float radius;
  explicit Circle(float radius) : radius(radius) {}
  float distance(Point point) const override { return __builtin_hypotf(point.x, point.y) - radius; }
};

struct Ground : Shape {
  float height;
  explicit Ground(float height) : height(height) {}
  float distance(Point point) const override { return point.y - height; }
};
}

extern "C" void distances(float *nearest, const Point *points, unsigned shapes) {
  const Circle circle(2);
  const Ground ground(-4);
  const Shape *scene[] = {&circle, &ground};
  size_t id = spv_global_id(0);
  nearest[id] = __builtin_inff();
  for (unsigned i = 0; i < shapes && i < 2; i++)
    nearest[id] = __builtin_fminf(nearest[id], scene[i]->distance(points[id]));
}

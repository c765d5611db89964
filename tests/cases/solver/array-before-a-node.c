// A node that keeps its children just before itself is not one of them.
// TARGETS: opencl
// BUILD: clang-22 -O2 -fno-strict-aliasing -target x86_64-linux-gnu
// INFER: %s1 = { i32, float } 8 bytes, members at 0, 4
// INFER: @weigh(%s1* %
// VALID:
struct child { double weight; long id, rank; };
struct node { int count; float scale; };

void visit(struct child *children);

float weigh(struct node *node, long count) {
  visit((struct child *)node - count);
  return node->count * node->scale;
}

// Two structs with one tag stay two, in TBAA and in debug info.
// TARGETS: opencl
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -g -target x86_64-linux-gnu
// INFER: = { float, i32 } 8 bytes, members at 0, 4
// INFER: = { i32, float } 8 bytes, members at 0, 4
// INFER: 0 casts
// VALID:
float first(void *data) {
  struct pair { int count; float weight; } *pair = data;
  return pair->count * pair->weight;
}

float second(void *data) {
  struct pair { float scale; int size; } *pair = data;
  return pair->scale * pair->size;
}

// TARGETS: vulkan
// BUILD: clang-22 -O2 -g
// REFLECTION: "count": 3
// REFLECTION: "name": "sun.colour"
// REFLECTION: "offset": 4
// REFLECTION: "outputs"
typedef struct { float power, colour[3]; } Light;
typedef struct { Light sun; } Scene;
const void *spv_uniform_buffer(int, int, int);
void spv_output_f32(const float *, int, int, int);

void spv_entry_fragment_main(void) {
  const Scene *scene = spv_uniform_buffer(sizeof *scene, 0, 1);
  spv_output_f32(scene->sun.colour, 0, 3, 0);
}

// TARGETS: vulkan
// REFUSED: only a fragment shader has derivatives
float spv_dx(float);
void spv_set_point_size(float);

void spv_entry_vertex_main(void) { spv_set_point_size(spv_dx(1)); }

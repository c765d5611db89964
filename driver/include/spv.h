/* Kernels and shaders in C: spv-infer's external names, which docs/external-names.md describes. */
#ifndef SPV_H
#define SPV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SPV_ENTRY extern "C" void
#define SPV_NOTHROW noexcept
extern "C" {
#else
#define SPV_ENTRY void
#define SPV_NOTHROW
#endif

/* Entry points, as in `SPV_KERNEL(scale)(float *x, float by) { ... }` and `SPV_FRAGMENT(shade) { ... }`. */
#define SPV_KERNEL(name) SPV_ENTRY SPV_KERNEL_NAME(name)
#define SPV_KERNEL_NAME(name) spv_entry_kernel_##name
#define SPV_VERTEX(name) SPV_ENTRY spv_entry_vertex_##name(void)
#define SPV_FRAGMENT(name) SPV_ENTRY spv_entry_fragment_##name(void)

/* A workgroup's memory, as in `SPV_SHARED(float, tile, 64);`, which declares a pointer. It starts as zeros. */
#define SPV_SHARED(type, name, count) \
  static type spv_shared_##name[count]; \
  type *const name = spv_shared_##name

#ifdef __clang__
#define SPV_TOGETHER __attribute__((convergent))
#else
#define SPV_TOGETHER
#endif

/* What a kernel says of itself, in its own body. */
void spv_workgroup_size(uint32_t x, uint32_t y, uint32_t z) SPV_NOTHROW;
size_t spv_buffer_size(const void *buffer) SPV_NOTHROW;
void spv_value_argument(const void *argument, size_t size, size_t align) SPV_NOTHROW;
void spv_texture_argument(const void *argument, uint32_t kind) SPV_NOTHROW;
void spv_sampler_argument(const void *argument) SPV_NOTHROW;

size_t spv_global_id(uint32_t axis) SPV_NOTHROW;
size_t spv_local_id(uint32_t axis) SPV_NOTHROW;
size_t spv_group_id(uint32_t axis) SPV_NOTHROW;
size_t spv_global_size(uint32_t axis) SPV_NOTHROW;
size_t spv_local_size(uint32_t axis) SPV_NOTHROW;
size_t spv_num_groups(uint32_t axis) SPV_NOTHROW;
SPV_TOGETHER void spv_barrier(void) SPV_NOTHROW;

uint32_t spv_subgroup_lane(void) SPV_NOTHROW;
uint32_t spv_subgroup_size(void) SPV_NOTHROW;
uint32_t spv_subgroup_id(void) SPV_NOTHROW;
uint32_t spv_subgroup_count(void) SPV_NOTHROW;
SPV_TOGETHER uint32_t spv_subgroup_all(uint32_t condition) SPV_NOTHROW;
SPV_TOGETHER uint32_t spv_subgroup_any(uint32_t condition) SPV_NOTHROW;
SPV_TOGETHER void spv_subgroup_ballot(uint32_t condition, uint32_t mask[4]) SPV_NOTHROW;

/* These call `X` with a name's middle, its suffix and its type. The middle has both of its `_`, since C++ reserves `and`. */
#define SPV_INTEGERS(X, name) X(name, i32, int32_t) X(name, u32, uint32_t) X(name, i64, int64_t) X(name, u64, uint64_t)
#define SPV_NUMBERS(X, name) SPV_INTEGERS(X, name) X(name, f32, float) X(name, f64, double)
#define SPV_COMBINATIONS(X, scan) \
  SPV_NUMBERS(X, scan##sum_) SPV_NUMBERS(X, scan##product_) SPV_NUMBERS(X, scan##min_) SPV_NUMBERS(X, scan##max_) \
  SPV_INTEGERS(X, scan##and_) SPV_INTEGERS(X, scan##or_) SPV_INTEGERS(X, scan##xor_)

/* `float spv_subgroup_sum_f32(float)`, `uint32_t spv_subgroup_exclusive_max_u32(uint32_t)` and all their kin. */
#define SPV_DECLARE(name, suffix, type) SPV_TOGETHER type spv_subgroup##name##suffix(type value) SPV_NOTHROW;
SPV_COMBINATIONS(SPV_DECLARE, _)
SPV_COMBINATIONS(SPV_DECLARE, _inclusive_)
SPV_COMBINATIONS(SPV_DECLARE, _exclusive_)
#undef SPV_DECLARE
#define SPV_DECLARE(name, suffix, type) SPV_TOGETHER type spv_subgroup##name##suffix(type value, uint32_t lane) SPV_NOTHROW;
SPV_NUMBERS(SPV_DECLARE, _shuffle_)
#undef SPV_DECLARE

enum { SPV_SMOOTH, SPV_FLAT, SPV_NO_PERSPECTIVE, SPV_CENTROID };

void spv_input_f32(float *to, uint32_t location, uint32_t count, uint32_t interpolation) SPV_NOTHROW;
void spv_input_i32(int32_t *to, uint32_t location, uint32_t count, uint32_t interpolation) SPV_NOTHROW;
void spv_input_u32(uint32_t *to, uint32_t location, uint32_t count, uint32_t interpolation) SPV_NOTHROW;
void spv_output_f32(const float *from, uint32_t location, uint32_t count, uint32_t interpolation) SPV_NOTHROW;
void spv_output_i32(const int32_t *from, uint32_t location, uint32_t count, uint32_t interpolation) SPV_NOTHROW;
void spv_output_u32(const uint32_t *from, uint32_t location, uint32_t count, uint32_t interpolation) SPV_NOTHROW;

uint32_t spv_vertex_index(void) SPV_NOTHROW;
uint32_t spv_instance_index(void) SPV_NOTHROW;
void spv_set_position(const float position[4]) SPV_NOTHROW;
void spv_set_point_size(float pixels) SPV_NOTHROW;
void spv_fragment_position(float position[4]) SPV_NOTHROW;
uint32_t spv_front_facing(void) SPV_NOTHROW;
void spv_set_depth(float depth) SPV_NOTHROW;
void spv_discard(void) SPV_NOTHROW;
SPV_TOGETHER float spv_dx(float value) SPV_NOTHROW;
SPV_TOGETHER float spv_dy(float value) SPV_NOTHROW;

const void *spv_uniform_buffer(size_t size, uint32_t set, uint32_t binding) SPV_NOTHROW;
const void *spv_read_only_buffer(uint32_t set, uint32_t binding) SPV_NOTHROW;
void *spv_storage_buffer(uint32_t set, uint32_t binding) SPV_NOTHROW;
const void *spv_push_constants(size_t size) SPV_NOTHROW;
const void *spv_texture(uint32_t kind, uint32_t set, uint32_t binding) SPV_NOTHROW;
const void *spv_sampler(uint32_t set, uint32_t binding) SPV_NOTHROW;

/* A texture's kind is one shape with any of the rest, as in `SPV_2D | SPV_DEPTH`. */
enum {
  SPV_1D = 0,
  SPV_2D = 1,
  SPV_3D = 2,
  SPV_CUBE = 3,
  SPV_ARRAYED = 4,
  SPV_MULTISAMPLED = 8,
  SPV_DEPTH = 16,
  SPV_SIGNED = 32,
  SPV_UNSIGNED = 64,
  /* A storage texture has a format. */
  SPV_RGBA32F = 128 | 1 << 8,
  SPV_RGBA16F = 128 | 2 << 8,
  SPV_R32F = 128 | 3 << 8,
  SPV_RGBA8 = 128 | 4 << 8,
  SPV_RGBA32I = 128 | 21 << 8 | SPV_SIGNED,
  SPV_R32I = 128 | 24 << 8 | SPV_SIGNED,
  SPV_RGBA32UI = 128 | 30 << 8 | SPV_UNSIGNED,
  SPV_RGBA8UI = 128 | 32 << 8 | SPV_UNSIGNED,
  SPV_R32UI = 128 | 33 << 8 | SPV_UNSIGNED
};

#define SPV_LOOKUP uint32_t kind, const void *texture, const void *sampler, const float *at
SPV_TOGETHER void spv_sample(SPV_LOOKUP, float texel[4]) SPV_NOTHROW;
SPV_TOGETHER void spv_sample_bias(SPV_LOOKUP, float bias, float texel[4]) SPV_NOTHROW;
void spv_sample_level(SPV_LOOKUP, float level, float texel[4]) SPV_NOTHROW;
void spv_sample_gradients(SPV_LOOKUP, const float *dx, const float *dy, float texel[4]) SPV_NOTHROW;
SPV_TOGETHER float spv_sample_compare(SPV_LOOKUP, float depth) SPV_NOTHROW;
float spv_sample_compare_finest(SPV_LOOKUP, float depth) SPV_NOTHROW;
void spv_gather(SPV_LOOKUP, uint32_t component, void *texels) SPV_NOTHROW;
void spv_gather_compare(SPV_LOOKUP, float depth, float results[4]) SPV_NOTHROW;
#undef SPV_LOOKUP
void spv_fetch(uint32_t kind, const void *texture, const uint32_t *index, uint32_t level, void *texel) SPV_NOTHROW;
void spv_store(uint32_t kind, const void *texture, const uint32_t *index, const void *texel) SPV_NOTHROW;
void spv_texture_size(uint32_t kind, const void *texture, uint32_t level, uint32_t *size) SPV_NOTHROW;
uint32_t spv_texture_levels(uint32_t kind, const void *texture) SPV_NOTHROW;

#ifdef __cplusplus
}
#endif

#endif
